/** The directory of a zip file, after PKWARE's APPNOTE.TXT. It is read here so that an entry can be streamed alone. */
import { dataViewOf } from '../../bytes.js';
import { NinuaError } from '../../errors.js';
import { invalidFile } from '../load-context.js';

export interface ZipEntry {
  /** With forward slashes. */
  readonly path: string;
  /** As the directory states it, unpacked. */
  readonly size: number;
  /** Its bytes, or the parts of a gzip stream that unpacks to them. */
  contents(): Uint8Array | Uint8Array[];
}

const [END, END_64_LOCATOR, DIRECTORY_ENTRY, LOCAL_HEADER] = [0x06054b50, 0x07064b50, 0x02014b50, 0x04034b50];
const [STORED, DEFLATED] = [0, 8];
const [ZIP64_FIELD, UNICODE_PATH_FIELD] = [0x0001, 0x7075];
/** Stands for a number that is in the Zip64 field. */
const TOO_LARGE = 0xffffffff;
const GZIP_HEADER = Uint8Array.of(0x1f, 0x8b, DEFLATED, 0, 0, 0, 0, 0, 0, 0xff);

export function zipEntries(bytes: Uint8Array): ZipEntry[] {
  const view = dataViewOf(bytes);
  const damaged = (): NinuaError =>
    invalidFile(`the zip archive, which ends at byte ${bytes.length}, is damaged or cut short`);
  const part = (at: number, length: number): Uint8Array => {
    if (at < 0 || at + length > bytes.length) throw damaged();
    return bytes.subarray(at, at + length);
  };
  const u16 = (at: number): number => dataViewOf(part(at, 2)).getUint16(0, true);
  const u32 = (at: number): number => u16(at) + u16(at + 2) * 0x10000;
  const u64 = (at: number): number => u32(at) + u32(at + 4) * 0x100000000;

  // Only a comment may follow the end record.
  let end = bytes.length - 22;
  while (end >= 0 && view.getUint32(end, true) !== END) end = bytes.length - end > 22 + 0xffff ? -1 : end - 1;
  if (end < 0) throw damaged();
  const end64 = end >= 20 && u32(end - 20) === END_64_LOCATOR ? u64(end - 12) : undefined;
  const [count, start] = end64 === undefined ? [u16(end + 10), u32(end + 16)] : [u64(end64 + 32), u64(end64 + 48)];

  const decoder = new TextDecoder();
  const entries: ZipEntry[] = [];
  for (let at = start; entries.length < count; at += 46 + u16(at + 28) + u16(at + 30) + u16(at + 32)) {
    if (u32(at) !== DIRECTORY_ENTRY) throw damaged();
    const [isEncrypted, method, checksum] = [u16(at + 8) & 1, u16(at + 10), u32(at + 16)];
    let name = part(at + 46, u16(at + 28));
    let numbers = [u32(at + 24), u32(at + 20), u32(at + 42)];
    const fieldsEnd = at + 46 + name.length + u16(at + 30);
    for (let field = at + 46 + name.length; field + 4 <= fieldsEnd; field += 4 + u16(field + 2)) {
      let next = 0;
      if (u16(field) === ZIP64_FIELD) numbers = numbers.map((n) => (n === TOO_LARGE ? u64(field + 4 + 8 * next++) : n));
      if (u16(field) === UNICODE_PATH_FIELD) name = part(field + 9, u16(field + 2) - 5);
    }
    const [size, packedSize, header] = numbers;
    const contents = (): Uint8Array | Uint8Array[] => {
      if (isEncrypted) throw new NinuaError('UNSUPPORTED', 'it is encrypted; unpack the archive first');
      if (method !== STORED && method !== DEFLATED)
        throw new NinuaError('UNSUPPORTED', `it is packed by method ${method}, not Deflate; unpack the archive first`);
      if (u32(header) !== LOCAL_HEADER || (method === STORED && size !== packedSize)) throw damaged();
      const data = part(header + 30 + u16(header + 26) + u16(header + 28), packedSize);
      // With gzip's header and trailer around it, the library that unpacks it also verifies the checksum and size.
      return method === STORED ? data : [GZIP_HEADER, data, new Uint8Array(Uint32Array.of(checksum, size).buffer)];
    };
    entries.push({ path: decoder.decode(name).replaceAll('\\', '/'), size, contents });
  }
  return entries;
}
