/** For whatever has no material: a cool mid grey that stands out on white and on dark, glossy enough to show its curves. */
export const DEFAULT_MATERIAL = { baseColor: [0.4, 0.42, 0.45], roughness: 0.4 } as const;
