#!/usr/bin/env node
import { main } from './cli/main.js';

const status = await main(process.argv.slice(2));
process.exitCode ||= status;
// Once nothing is left to do, the system frees memory faster than Node would.
process.once('beforeExit', () => process.exit());
