/** The page of `ninua view`. */
import { type LimitName, limits } from '../../limits.js';
import { threadCount, workersFor } from '../../runtime/pool.js';
import { moveByKey } from '../gestures.js';
import { commandLine } from './command-line.js';
import { droppedSideFiles, onFilesGiven, sortOut } from './dropped-files.js';
import { byId, element, hideError, showError, toast } from './page.js';
import { fetchFile, request, servedSideFiles } from './served-files.js';
import type { Session } from './session.js';
import { Viewer } from './viewer.js';

function onClick(id: string, work: () => Promise<void>): void {
  byId(id).onclick = () => {
    hideError();
    work().catch(showError);
  };
}

/** A field keeps the keys that it uses itself. */
function bindKeys(viewer: Viewer): void {
  document.onkeydown = (event) => {
    const [target, { key, ctrlKey, metaKey, altKey }] = [event.target as Element, event];
    if (event.defaultPrevented || ctrlKey || metaKey || altKey || target.matches('select')) return;
    if (key.toLowerCase() === 'f') viewer.fit();
    else if (!target.matches('[type=radio], [type=range]')) moveByKey(viewer.view.controls, event);
  };
}

async function start(): Promise<void> {
  workersFor(threadCount());
  const viewer = new Viewer();
  byId('dismiss').onclick = hideError;
  const { model, environment, options, shell, ...session }: Session = await (await request('session')).json();
  const changed = Object.entries(session.limits).filter(([name, value]) => value !== limits[name as LimitName]);
  Object.assign(limits, session.limits);

  byId('fit').onclick = () => viewer.fit();
  bindKeys(viewer);
  onClick('copy', async () => {
    const { path, options: jobOptions, dropped } = viewer.job;
    await navigator.clipboard.writeText(
      commandLine(path, { ...jobOptions, limits: Object.fromEntries(changed) }, shell),
    );
    const notes = [
      'Copied the ninua render command',
      dropped.length > 0 && `It needs ${dropped.join(' and ')} in the folder where you run it`,
      jobOptions.pass && `This picture is the .${jobOptions.pass}.png that it writes`,
    ];
    toast(notes.filter(Boolean).join('. '));
  });
  onClick('save', async () => {
    const file = await viewer.picture();
    const href = URL.createObjectURL(file);
    element('a', { href, download: file.name }).click();
    URL.revokeObjectURL(href);
  });
  onFilesGiven(async (files) => {
    hideError();
    const given = sortOut(files);
    const described = (path: string) => ({ path, name: (files.get(path) as File).name, isDropped: true });
    if (given.environment) {
      const file = files.get(given.environment) as File;
      viewer.addEnvironment(described(given.environment), file).catch(showError);
    }
    if (!given.model) return;
    const [file, sideFiles] = [files.get(given.model) as File, droppedSideFiles(files, given.model)];
    await viewer.open({ ...described(given.model), options: {}, read: async () => ({ file, sideFiles }) });
  });

  if (environment)
    fetchFile('environment', environment.name)
      .then((file) => viewer.addEnvironment(environment, file))
      .catch(showError);
  await viewer.open({
    ...model,
    options,
    read: async (signal, onProgress) => ({
      file: await fetchFile('model', model.name, signal, onProgress),
      sideFiles: servedSideFiles(signal),
    }),
  });
}

start().catch(showError);
