/** Files and folders that are dropped on the page, or chosen in its dialog. */
import { NinuaError } from '../../errors.js';
import { listedFiles } from '../../formats/files/listed-files.js';
import type { SideFiles } from '../../formats/files/side-files.js';
import { MODEL_EXTENSIONS } from '../../formats/formats.js';
import { extname } from '../../runtime/file-system.js';
import { byId, showError } from './page.js';

/** By their paths within what was dropped. */
type DroppedFiles = Map<string, File>;

async function gather(entry: FileSystemEntry, into: DroppedFiles): Promise<void> {
  if (entry.isFile) {
    into.set(entry.fullPath.slice(1), await new Promise((...settle) => (entry as FileSystemFileEntry).file(...settle)));
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const nextBatch = (): Promise<FileSystemEntry[]> => new Promise((...settle) => reader.readEntries(...settle));
  for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch())
    for (const child of batch) if (!child.name.startsWith('.')) await gather(child, into);
}

async function filesOf({ items }: DataTransfer): Promise<DroppedFiles> {
  const files: DroppedFiles = new Map();
  // The items can be read only until the first await.
  for (const [entry, file] of Array.from(items, (item) => [item.webkitGetAsEntry(), item.getAsFile()] as const)) {
    if (entry?.isDirectory) await gather(entry, files);
    else if (file) files.set(file.name, file);
  }
  return files;
}

export function onFilesGiven(open: (files: DroppedFiles) => Promise<void>): void {
  const [input, hint] = [byId<HTMLInputElement>('files'), byId('drop')];
  byId('open').onclick = () => input.click();
  input.onchange = () => {
    open(new Map(Array.from(input.files ?? [], (file) => [file.name, file]))).catch(showError);
    input.value = '';
  };
  document.ondragover = (event) => {
    event.preventDefault();
    hint.hidden = !event.dataTransfer?.types.includes('Files');
  };
  document.ondragleave = ({ relatedTarget }) => {
    hint.hidden ||= !relatedTarget;
  };
  document.ondrop = (event) => {
    event.preventDefault();
    hint.hidden = true;
    if (event.dataTransfer) filesOf(event.dataTransfer).then(open).catch(showError);
  };
}

/** The paths of the model and the environment among them. A lone file of any other name is tried as a model. */
export function sortOut(files: DroppedFiles): { model?: string; environment?: string } {
  const paths = [...files.keys()].sort((a, b) => a.split('/').length - b.split('/').length);
  const named = (extensions: readonly string[]): string | undefined =>
    paths.find((path) => extensions.includes(extname(path).slice(1).toLowerCase()));
  const sog = paths.find((path) => /(?:^|\/)meta\.json$/i.test(path));
  const [model, environment] = [named(MODEL_EXTENSIONS) ?? sog, named(['hdr', 'exr'])];
  if (model || environment || paths.length === 0) return { model, environment };
  if (paths.length > 1)
    throw new NinuaError('UNKNOWN_FORMAT', `none of the ${paths.length} files is named like a model`);
  return { model: paths[0] };
}

/** Files that are chosen one by one have lost their folders, so in the end the name alone will do. */
export function droppedSideFiles(files: DroppedFiles, model: string): SideFiles {
  const read = async (path: string): Promise<Uint8Array> =>
    new Uint8Array(await (files.get(path) as File).arrayBuffer());
  return listedFiles([...files.keys()], model, read, 'it was not among the files; open it together with the model');
}
