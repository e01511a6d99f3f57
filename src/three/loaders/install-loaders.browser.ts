/** In a browser, three.js's loaders work as they are. */
export function installLoaders(): void {}
