/** DOM types by way of `globalThis`, so that our declarations also compile in a project that has none. */
type Instance<Name extends string> = typeof globalThis extends Record<Name, { prototype: infer T }> ? T : never;

export type Canvas = Instance<'HTMLCanvasElement'>;
export type DomMouseEvent = Instance<'MouseEvent'>;
