import type { Coordinates } from '../../math/weld.js';
import { indexList, type NumberList, valueList } from '../number-list.js';
import { type Element, type Property, Type } from './header.js';

/** Where the values of one property go. It is read and dropped unless its table is asked for it. */
export class Column {
  target: Coordinates | undefined = undefined;
  offset = 0;
  stride = 0;
  sizes: NumberList<Uint32Array> | undefined = undefined;
  items: NumberList<Uint32Array> | NumberList<Float64Array> | undefined = undefined;
  /** Values are vertex numbers if `limit` is finite. */
  lowest = 0;
  limit = Infinity;

  constructor(public property: Property) {}
}

export interface Scalars {
  readonly values: Coordinates;
  /** Values to a row. */
  readonly size: number;
  readonly first: Property;
}

export interface List<T extends Uint32Array | Float64Array> {
  readonly sizes: NumberList<Uint32Array>;
  readonly items: NumberList<T>;
}

/** An element's rows. Ask for the properties that are wanted; what is returned fills as the body is read. */
export class Table {
  readonly columns: Column[];
  private readonly lent: { columns: (Column | undefined)[]; target: () => Float32Array }[] = [];

  constructor(
    readonly element: Element,
    private readonly isText: boolean,
  ) {
    this.columns = element.properties.map((property) => new Column(property));
  }

  /** The first of the choices whose properties are all there, such as `'s t'`, interleaved. */
  scalars(choices: readonly string[], limit = Infinity): Scalars | undefined {
    for (const names of choices) {
      const columns = names.split(' ').map((name) => this.find([name], false));
      if (!columns.every((column) => column !== undefined)) continue;
      const isNarrow = columns.every(({ property }) => property.type === Type.float32 || property.type <= Type.uint16);
      const values = new (isNarrow && !this.isText ? Float32Array : Float64Array)(this.element.count * columns.length);
      columns.forEach((column, offset) => {
        Object.assign(column, { target: values, offset, stride: columns.length, limit });
      });
      return { values, size: columns.length, first: columns[0].property };
    }
    return undefined;
  }

  has(name: string): boolean {
    return this.find([name], false) !== undefined;
  }

  /** Interleaves properties in an array of the heap, which may move, and so is asked for again by `findTargets`. */
  readInto(names: readonly string[], target: () => Float32Array): void {
    this.lent.push({ columns: names.map((name) => this.find([name], false)), target });
  }

  /** Call it before reading rows, and again after any wait. */
  findTargets(): void {
    for (const { columns, target } of this.lent)
      for (const [offset, column] of columns.entries())
        if (column) Object.assign(column, { target: target(), offset, stride: columns.length });
  }

  /** A property that holds bits. A binary float is read as an integer, since a NaN would not keep them. */
  words(names: readonly string[]): Scalars | undefined {
    const column = this.find(names, false);
    if (column?.property.type === Type.float32 && !this.isText)
      column.property = { ...column.property, type: Type.uint32 };
    return column && this.scalars([column.property.name]);
  }

  /** Lists of vertex numbers from `lowest` up to `limit`. */
  indices(names: readonly string[], limit: number, lowest = 0): List<Uint32Array> | undefined {
    const column = this.find(names, true);
    const { count } = this.element;
    return column && Object.assign(column, { sizes: indexList(count), items: indexList(count * 3), limit, lowest });
  }

  list(names: readonly string[]): List<Float64Array> | undefined {
    const column = this.find(names, true);
    return column && Object.assign(column, { sizes: indexList(this.element.count), items: valueList() });
  }

  private find(names: readonly string[], isList: boolean): Column | undefined {
    return this.columns.find(({ property }) => names.includes(property.name) && property.countType >= 0 === isList);
  }
}
