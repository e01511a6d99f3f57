import * as light from './light.js';
import * as materials from './materials.js';
import * as objects from './objects.js';
import * as output from './output.js';
import * as shaders from './shaders.js';

export const SCENES = { ...objects, ...materials, ...shaders, ...light, ...output };
