// node three-cube.js FILE: a lit cube to a PNG, with `NinuaRenderer`.
import { writeFileSync } from 'node:fs';
import { NinuaRenderer } from 'ninua/three';
import { litCube } from '../pages/three-scenes.js';

const renderer = new NinuaRenderer({ antialias: true });
litCube(renderer)();
writeFileSync(process.argv[2], await renderer.encode('png'));
