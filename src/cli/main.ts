import { describe, nonNegative, oneOf } from '../checks.js';
import { messageOf, NinuaError } from '../errors.js';
import { limits } from '../limits.js';
import { installation } from '../runtime/installation.js';
import type { Command } from './command.js';
import { describeFlags, type Flag, number, parseFlags } from './flags.js';
import { infoCommand } from './info-command.js';
import { renderCommand } from './render-command.js';
import { clearProgress, complain, say } from './terminal.js';
import { viewCommand } from './view-command.js';
import { workerCommand } from './worker-command.js';

const COMMANDS = new Map<string, Command>([
  ['render', renderCommand],
  ['info', infoCommand],
  ['view', viewCommand],
  ['worker', workerCommand],
]);

function parseLimit(text: string, flag: string): Partial<typeof limits> {
  const [given, value = ''] = text.split(/=(.*)/s).map((part) => part.trim());
  const known = Object.keys(limits);
  const loose = given.replace(/[-_]/g, '').toLowerCase();
  const name = known.find((key) => key.toLowerCase() === loose) ?? oneOf(...known)(given, `the name in ${flag}`);
  // The viewer gets the limits as JSON, which has no Infinity.
  if (/^inf(?:inity)?$/i.test(value)) return { [name]: Number.MAX_SAFE_INTEGER };
  return { [name]: nonNegative(number(value, `${flag} ${name}`), `${flag} ${name}`) };
}

/** The flags of every command. */
const COMMON: readonly Flag[] = [
  {
    name: 'limit',
    value: 'NAME=N',
    help: 'change a limit, as in triangles=5e6; may be repeated',
    parse: parseLimit,
    repeats: true,
  },
  { name: 'help', short: 'h', help: 'show this help' },
];

function helpFor({ usage, summary, flags, examples }: Command): string {
  const lines = examples.map((example) => `  ${example}`).join('\n');
  return `Usage: ${usage}\n${summary}\n\nFlags (defaults in brackets):\n${describeFlags([...flags, ...COMMON])}\n\nExamples:\n${lines}\n`;
}

function overallHelp(): string {
  return `ninua draws 3D models on the CPU. --version prints its version.\n\n${[...COMMANDS.values()].map(helpFor).join('\n')}`;
}

async function dispatch([name, ...args]: string[]): Promise<number> {
  if (name === '--version' || name === '-v' || name === '-V') {
    say(installation().version);
    return 0;
  }
  if (name === undefined || ['--help', '-h', 'help'].includes(name)) {
    (name ? process.stdout : process.stderr).write(overallHelp());
    return name ? 0 : 2;
  }
  const command = COMMANDS.get(name);
  if (!command)
    throw new NinuaError(
      'INVALID_ARGUMENT',
      `unknown command ${describe(name)}; the commands are ${[...COMMANDS.keys()].join(', ')}`,
    );
  const {
    options: { help, limit = [], ...options },
    operands,
  } = parseFlags(args, [...command.flags, ...COMMON]);
  if (help) {
    process.stdout.write(helpFor(command));
    return 0;
  }
  if (operands.length === 0 && (command.needsModel?.(options) ?? true))
    throw new NinuaError('INVALID_ARGUMENT', `no model was given; usage: ${command.usage}`);
  Object.assign(limits, ...(limit as object[]));
  return command.run(operands, options);
}

/** Runs a command line, and returns its exit status: 1 if a job failed, 2 if the command was wrong. */
export async function main(args: string[]): Promise<number> {
  // A reader that has seen enough, such as `head`, is not an error.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    complain(`cannot write to standard output: ${error.message}`);
    process.exitCode = 1;
  });
  try {
    return await dispatch(args);
  } catch (error) {
    complain(messageOf(error));
    return error instanceof NinuaError && error.code === 'INVALID_ARGUMENT' ? 2 : 1;
  } finally {
    clearProgress();
  }
}
