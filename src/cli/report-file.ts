/** The file of `--report`: a line of JSON for each model, written as it is finished. */
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname, relative, sep } from 'node:path';
import { withoutSecrets } from '../errors.js';
import type { BatchEntry } from '../jobs/batches/batch.js';
import { unwritable } from '../runtime/file-system.js';

const REPORT_VERSION = 1;

export class ReportFile {
  private descriptor: number | undefined;

  /** Outputs are given from `folder`. An earlier report is kept until there is something to take its place. */
  constructor(
    private readonly path: string,
    private readonly folder: string,
  ) {}

  add({ model, files, warnings, error, timings, skipped }: BatchEntry): void {
    const line = {
      version: REPORT_VERSION,
      model: withoutSecrets(String(model)),
      outputs: files.map((file) => relative(this.folder, file).replaceAll(sep, '/')),
      warnings,
      error: error && { code: error.code, message: error.message },
      skipped,
      timings,
    };
    this.write(`${JSON.stringify(line)}\n`);
  }

  finish(): void {
    closeSync(this.write(''));
  }

  private write(text: string): number {
    try {
      if (this.descriptor === undefined) mkdirSync(dirname(this.path), { recursive: true });
      this.descriptor ??= openSync(this.path, 'w');
      writeFileSync(this.descriptor, text);
      return this.descriptor;
    } catch (cause) {
      throw unwritable(this.path, cause);
    }
  }
}
