import { decodeTask } from './image/decode-task.js';
import { tangentTask } from './prepare/tangent-task.js';
import { serve } from './runtime/serve.js';
import { kernelTask } from './runtime/task.js';

serve([kernelTask, decodeTask, tangentTask]);
