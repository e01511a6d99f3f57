/** The model `-`, which comes from standard input. */
import { NinuaError } from '../errors.js';
import { checkLimit } from '../limits.js';

/** What messages and outputs call it. */
export const STANDARD_INPUT = 'stdin';

/** The bytes of standard input for `-`, and otherwise the path itself. */
export async function modelNamed(operand: string): Promise<string | File> {
  if (operand !== '-') return operand;
  if (process.stdin.isTTY)
    throw new NinuaError('INVALID_ARGUMENT', '- reads a model from standard input, but that is a terminal');
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    checkLimit('fileBytes', size, 'the size of standard input');
    chunks.push(chunk);
  }
  return new File(chunks, STANDARD_INPUT);
}
