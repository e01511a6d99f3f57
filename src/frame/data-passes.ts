/** The data that a frame can give beside its picture, known elsewhere as AOVs or G-buffers. */
export const PASS_NAMES = ['depth', 'normal', 'id', 'baseColor', 'cameraNormal', 'mask'] as const;
export type PassName = (typeof PASS_NAMES)[number];

/** Data passes and picking count a blended surface wherever it is not wholly clear. */
export const FAINTEST_ALPHA = 0.5 / 255;
