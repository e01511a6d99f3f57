/** The build turns a grammar into parsing tables. */
declare module '*.grammar' {
  export const parser: import('@lezer/lr').LRParser;
}
