/** Binary rows whose lists are all of one length, which is nearly always so, can be read a column at a time. */
import type { Coordinates } from '../../math/weld.js';
import { TYPE_BYTES, Type } from './header.js';
import type { Column } from './table.js';

export function valueAt(view: DataView, at: number, type: Type, little: boolean): number {
  if (type === Type.float32) return view.getFloat32(at, little);
  if (type === Type.int32) return view.getInt32(at, little);
  if (type === Type.uint8) return view.getUint8(at);
  if (type === Type.uint32) return view.getUint32(at, little);
  if (type === Type.float64) return view.getFloat64(at, little);
  if (type === Type.uint16) return view.getUint16(at, little);
  if (type === Type.int16) return view.getInt16(at, little);
  return type === Type.int8 ? view.getInt8(at) : Number(view.getBigInt64(at, little));
}

/** One value in each of some rows. */
interface Stripe {
  readonly view: DataView;
  readonly little: boolean;
  readonly type: Type;
  readonly start: number;
  readonly stride: number;
  readonly rows: number;
}

function allAre({ view, little, type, start, stride, rows }: Stripe, value: number): boolean {
  for (let row = 0; row < rows; row++) if (valueAt(view, start + row * stride, type, little) !== value) return false;
  return true;
}

function copyValues(
  { view, little, type, start, stride, rows }: Stripe,
  target: Coordinates,
  offset: number,
  step: number,
): void {
  if (type === Type.float32 && little) {
    for (let at = start, out = offset, end = start + rows * stride; at < end; at += stride, out += step)
      target[out] = view.getFloat32(at, true);
  } else
    for (let row = 0; row < rows; row++)
      target[offset + row * step] = valueAt(view, start + row * stride, type, little);
}

/** False at the first that is not a vertex's number. */
function copyIndices(
  { view, little, start, stride, rows }: Stripe,
  target: Uint32Array,
  offset: number,
  step: number,
  limit: number,
): boolean {
  for (let row = 0; row < rows; row++) {
    const index = view.getInt32(start + row * stride, little);
    if (index < 0 || index >= limit) return false;
    target[offset + row * step] = index;
  }
  return true;
}

/** Returns where the rows end. If they differ or hold anything unusual, it is undefined and they must be read again. */
export function readAlikeRows(
  view: DataView,
  start: number,
  little: boolean,
  columns: readonly Column[],
  from: number,
  to: number,
): number | undefined {
  const layout: { column: Column; at: number; size: number }[] = [];
  let end = start;
  for (const column of columns) {
    const { type, countType } = column.property;
    const first = end + (countType < 0 ? 0 : TYPE_BYTES[countType]);
    if (first > view.byteLength) return undefined;
    const size = countType < 0 ? 1 : valueAt(view, end, countType, little);
    const hasPlainIndices = countType >= 0 && (type === Type.int32 || type === Type.uint32);
    if (size >>> 0 !== size || (column.limit < Infinity && !hasPlainIndices)) return undefined;
    layout.push({ column, at: first, size });
    end = first + size * TYPE_BYTES[type];
  }
  const [stride, rows] = [end - start, to - from];
  if (start + stride * rows > view.byteLength) return undefined;
  const stripe = (type: Type, at: number): Stripe => ({ view, little, type, start: at, stride, rows });
  const areAlike = layout.every(
    ({
      column: {
        property: { countType },
      },
      at,
      size,
    }) => countType < 0 || allAre(stripe(countType, at - TYPE_BYTES[countType]), size),
  );
  if (!areAlike) return undefined;

  for (const { column, at, size } of layout) {
    const { property, target, items } = column;
    if (target) copyValues(stripe(property.type, at), target, from * column.stride + column.offset, column.stride);
    if (!items) continue;
    // The items count only once all columns are read.
    const first = items.extend(rows * size);
    items.length = first;
    const { room } = items;
    for (let item = 0; item < size; item++) {
      const values = stripe(property.type, at + item * TYPE_BYTES[property.type]);
      if (room instanceof Float64Array) copyValues(values, room, first + item, size);
      else if (!copyIndices(values, room, first + item, size, column.limit)) return undefined;
    }
  }
  for (const { column, size } of layout) {
    column.items?.extend(rows * size);
    column.sizes?.padTo(to, size);
  }
  return start + stride * rows;
}
