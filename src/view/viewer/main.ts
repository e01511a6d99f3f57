/** The page of `ninua view`. */
import { threadCount, workersFor } from '../../runtime/pool.js';
import { commandLine } from './command-line.js';
import { droppedSideFiles, onFilesGiven, sortOut } from './dropped-files.js';
import { byId, element, hideError, showError, toast } from './page.js';
import { fetchFile, request, servedSideFiles } from './served-files.js';
import type { Session } from './session.js';
import { Viewer } from './viewer.js';

function onClick(id: string, work: () => Promise<void>): void {
  byId(id).onclick = () => work().catch(showError);
}

async function start(): Promise<void> {
  workersFor(threadCount());
  const viewer = new Viewer();
  const { model, environment, options, shell }: Session = await (await request('session')).json();

  byId('dismiss').onclick = hideError;
  byId('fit').onclick = () => viewer.fit();
  viewer.view.canvas.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key.toLowerCase() === 'f' && !ctrlKey && !metaKey) viewer.fit();
  };
  onClick('copy', async () => {
    const { path, options: jobOptions } = viewer.job;
    await navigator.clipboard.writeText(commandLine(path, jobOptions, shell));
    toast('Copied the ninua render command');
  });
  onClick('save', async () => {
    const file = await viewer.picture();
    const href = URL.createObjectURL(file);
    element('a', { href, download: file.name }).click();
    URL.revokeObjectURL(href);
  });
  onFilesGiven(async (files) => {
    const given = sortOut(files);
    if (given.environment) await viewer.addEnvironment(given.environment, files.get(given.environment) as File);
    if (!given.model) return;
    const [file, sideFiles] = [files.get(given.model) as File, droppedSideFiles(files, given.model)];
    await viewer.open({ path: given.model, name: file.name, options: {}, read: async () => ({ file, sideFiles }) });
  });

  await Promise.all([
    viewer.open({
      ...model,
      options,
      read: async (signal, onProgress) => ({
        file: await fetchFile('model', model.name, signal, onProgress),
        sideFiles: servedSideFiles(signal),
      }),
    }),
    environment && viewer.addEnvironment(environment.path, await fetchFile('environment', environment.name)),
  ]);
}

start().catch(showError);
