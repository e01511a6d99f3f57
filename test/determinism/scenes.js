// Prints a hash of the pixels of each scene. Arguments: the thread count, and "unshared" to hide SharedArrayBuffer.
const [threads, heap] = [Number(process.argv[2]), process.argv[3]];
if (heap === 'unshared') delete globalThis.SharedArrayBuffer;
const { hashScenes } = await import('./hash-scenes.js');

console.log(JSON.stringify(await hashScenes(threads), null, 2));
