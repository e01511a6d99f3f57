import { reject } from '../checks.js';
import type { Node } from '../scene/nodes/node.js';

const PART_NAMES = ['xyzw', 'rgba'];
const COLOR_NAME = /^(?:color|emissive|.*Color)$/;
/** Ways to set one and the same thing. */
const ORIENTATION = ['rotation', 'quaternion'];

function partNumber(name: string): number {
  if (/^\d+$/.test(name)) return Number(name);
  return name.length === 1 ? Math.max(...PART_NAMES.map((letters) => letters.indexOf(name))) : -1;
}

/** A node's number, vector or colour, as a list of numbers: `'position'`, `'position.y'`, `'fog.color'`, `'variables.time'`. */
export class Property {
  readonly attribute: string;
  /** Set if the attribute is an object of values. */
  private readonly member: string | undefined;
  /** Set if the path names one number of a vector or colour. */
  readonly part: number | undefined;
  /** A colour reads as four numbers, with or without alpha. */
  readonly isColor: boolean;

  constructor(
    private readonly node: Node,
    readonly path: string,
  ) {
    const [attribute, ...rest] = path.split('.');
    const whole: unknown = node.schema.attributes.has(attribute) ? Reflect.get(node, attribute) : null;
    const refuse = (): never => reject(`what is animated in ${node.label}`, 'a number, vector or colour of its', path);
    if (whole === null || whole === undefined) refuse();
    this.attribute = attribute;
    this.member = Object.getPrototypeOf(whole) === Object.prototype ? rest.shift() : undefined;
    this.isColor = attribute !== 'variables' && COLOR_NAME.test(this.member ?? attribute);
    const values = this.read();
    if (values.length === 0 || values.some((value) => typeof value !== 'number')) refuse();
    if (rest.length === 0) return;
    this.part = partNumber(rest[0]);
    if (rest.length > 1 || !this.isList || attribute === 'quaternion' || !(this.part in values)) refuse();
  }

  /** False once the fog or variable that it is part of has been taken away. */
  get exists(): boolean {
    return this.valueIn(this.whole) !== undefined;
  }

  /** Whether its value is a list, even of one number. */
  get isList(): boolean {
    return Array.isArray(this.valueIn(this.whole));
  }

  /** The value of its attribute now. */
  get whole(): unknown {
    return Reflect.get(this.node, this.attribute);
  }

  read(whole = this.whole): number[] {
    const value = this.valueIn(whole);
    if (!Array.isArray(value)) return [value as number];
    return this.isColor && value.length === 3 ? [...value, 1] : [...value];
  }

  /** `whole`, with `values` in this property's place. */
  replacedIn(whole: unknown, values: number[]): unknown {
    const list = this.isColor && values[3] === 1 ? values.slice(0, 3) : values;
    const value = Array.isArray(this.valueIn(whole)) ? list : list[0];
    return this.member === undefined ? value : { ...(whole as object), [this.member]: value };
  }

  /** How it bears on another property of the same node. */
  relationTo(other: Property): 'same' | 'rival' | 'none' {
    if (other.attribute === this.attribute) return other.member === this.member ? 'same' : 'none';
    return ORIENTATION.includes(other.attribute) && ORIENTATION.includes(this.attribute) ? 'rival' : 'none';
  }

  /** Equal for two properties of a node if the number at `part` of one bears on the other. */
  keyOf(part: number): string {
    return [ORIENTATION.includes(this.attribute) || this.attribute, this.member, part].join();
  }

  private valueIn(whole: unknown): unknown {
    return this.member === undefined ? whole : (whole as Record<string, unknown> | null)?.[this.member];
  }
}
