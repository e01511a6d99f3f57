export const list = (length, item) => Array.from({ length: Math.ceil(length) }, (_, index) => item(index));
export const text = (length, item) => list(length, item).join('');
