/** A browser's console folds objects by itself. */
export function addSummary(): void {}
