/** A page cannot write files. */
import { unsupported } from '../runtime/file-system.browser.js';

export const Drafts = { use: unsupported };
