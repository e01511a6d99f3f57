/** Everything that the commands print. Names come from files, so none may move the cursor or start a new line. */
import { withoutSecrets } from '../errors.js';

const BAR_WIDTH = 24;
let showingProgress = false;

export function plain(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function clearProgress(): void {
  if (showingProgress) process.stderr.write('\r\x1b[K');
  showingProgress = false;
}

/** Only on a terminal. Without a total there is no bar. */
export function showProgress(done: number, total: number | undefined, label: string): void {
  if (!process.stderr.isTTY) return;
  const bar = total && '#'.repeat(Math.round((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, '-');
  const line = `${bar ? `[${bar}] ${done}/${total}` : done} ${plain(withoutSecrets(label))}`;
  process.stderr.write(`\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
  showingProgress = true;
}

export function say(line: string): void {
  clearProgress();
  process.stdout.write(`${plain(line)}\n`);
}

export function complain(line: string): void {
  clearProgress();
  process.stderr.write(`ninua: ${plain(withoutSecrets(line))}\n`);
}
