// A program that draws the scenes in its arguments with the older release as `three`, and prints the pictures as JSON.
import { register } from 'node:module';

const resolve = (name, context, next) => next(name.replace(/^three\b/, 'three-r180'), context);
register(`data:text/javascript,${encodeURIComponent(`export const resolve = ${resolve}`)}`);

const { drawInNinua } = await import('./in-ninua.js');
const drawn = { revision: (await import('three')).REVISION };
for (const name of process.argv.slice(2)) drawn[name] = Buffer.from(await drawInNinua(name)).toString('base64');
console.log(JSON.stringify(drawn));
