import type { RenderModelOptions } from '../../studio/job-options.js';
import type { Session } from './session.js';

function quote(word: string, shell: Session['shell']): string {
  // PowerShell takes a bare list for an array, and curly quotes for straight ones.
  if (shell === 'powershell') return /^[\w./-]+$/.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`;
  return /^[\w./,-][\w./,=-]*$/.test(word) ? word : `'${word.replace(/['\\]/g, "'\\$&'")}'`;
}

/** The `ninua render` command for some options. Nothing in a name can end its word, or pass for a flag. */
export function commandLine(model: string, options: RenderModelOptions, shell: Session['shell']): string {
  const { limits = {}, ...rest } = options;
  const changed = Object.entries(limits).map(([name, value]) => ['limit', `${name}=${value}`]);
  const flags = [...Object.entries(rest), ...changed].flatMap(([name, value]) => {
    if (value === undefined || value === false) return [];
    if (value === true) return [`--${name}`];
    return [`--${name}${String(value).startsWith('-') ? '=' : ' '}${quote(String(value), shell)}`];
  });
  return ['ninua render', quote(model.startsWith('-') ? `./${model}` : model, shell), ...flags].join(' ');
}
