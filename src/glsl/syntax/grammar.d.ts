/** The build turns a grammar into a parser. The grammar's actions can read `options`. */
declare module '*.peggy' {
  export function parse(input: string, options: { startRule: string } & Record<string, unknown>): unknown;

  class Mismatch {
    readonly expected: readonly { readonly text?: string }[];
    readonly location: { readonly start: { readonly offset: number } };
  }

  export { Mismatch as SyntaxError };
}
