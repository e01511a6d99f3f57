import { type LoadContext, quoted } from '../load-context.js';
import { BY_ANGLE, FLAT } from '../mesh/fans.js';
import { MISSING } from '../mesh/raw-mesh.js';
import { triangleCount } from '../mesh/triangulate.js';
import { valueList } from '../number-list.js';
import type { TextScanner } from '../text-scanner.js';
import { Elements, type Part } from './elements.js';

const [SPACE, SLASH, LOWER_CASE] = [32, 47, 32];
const [F, N, T, V] = Array.from('fntv', (letter) => letter.charCodeAt(0));
/** Statements that change nothing in a picture of polygons. */
const IGNORED = /^(?:vp|mg|lod|bevel|[cd]_interp|(?:shadow|trace)_obj|[cs]tech|maplib|usemap)$/;
const FREE_FORM = /^(?:cstype|deg|bmat|step|curv2?|surf|parm|trim|hole|scrv|sp|end|con)$/;

/** The statements of an OBJ file. */
export class ObjFile {
  readonly positions = valueList();
  /** Three to a position; NaN for those that have none. */
  readonly colors = valueList();
  readonly uvs = valueList();
  readonly normals = valueList();
  readonly faces = new Elements('triangles');
  readonly lines = new Elements('lines');
  readonly points = new Elements('points');
  readonly parts = new Map<string, Part>();
  readonly libraries = new Set<string>();
  smoothingGroup = BY_ANGLE;
  private part = this.partNamed('', '');
  private material = '';
  /** Faces may come before their vertices, so the largest number is checked at the end. */
  private largest = -1;
  private largestAt = 0;
  private readonly warned = new Set<string>();
  /** The indices of the corner that was read last. */
  private position = 0;
  private uv = 0;
  private normal = 0;

  constructor(
    private readonly text: TextScanner,
    private readonly context: LoadContext,
  ) {}

  readUpTo(end: number): number {
    const { text } = this;
    const { bytes } = text;
    while (text.at < end && text.nextWord()) {
      const { at } = text;
      text.skipWord();
      const first = bytes[at] | LOWER_CASE;
      const second = text.at - at === 2 ? bytes[at + 1] | LOWER_CASE : text.at - at;
      if (first === V && second === 1) this.readPosition();
      else if (first === F && second === 1) this.readFace();
      else if (first === V && second === N) for (let axis = 0; axis < 3; axis++) this.normals.push(text.number());
      else if (first === V && second === T) {
        this.uvs.push(text.number());
        this.uvs.push(text.hasMore() ? text.number() : 0);
      } else {
        text.at = at;
        this.readStatement(text.word().toLowerCase());
      }
      text.skipLine();
    }
    return text.at;
  }

  finish(): void {
    this.endRuns();
    const count = this.positions.length / 3;
    if (this.largest >= count)
      throw this.text.error(`there is no vertex ${this.largest + 1}: the file has ${count}`, this.largestAt);
    if (count === 0) throw this.text.error('the file ends without any vertex');
    if (this.colors.length > 0) this.colors.padTo(this.positions.length, Number.NaN);
  }

  private readPosition(): void {
    const { text, positions, colors } = this;
    for (let axis = 0; axis < 3; axis++) positions.push(text.number());
    if (!text.hasMore()) return;
    // One more number is a weight, which only curves use. Three or more are a colour.
    const red = text.number();
    if (!text.hasMore()) return;
    colors.padTo(positions.length - 3, Number.NaN);
    colors.push(red);
    colors.push(text.number());
    colors.push(text.number());
  }

  /** A number from 1, or one that counts back from the last entry so far. */
  private index(entries: number): number {
    const number = this.text.integer();
    const index = number < 0 ? entries + number : number - 1;
    return index >= 0 && index < MISSING ? index : MISSING;
  }

  /** Returns how many slashes and numbers it had. */
  private readCorner(): number {
    const { text } = this;
    const start = text.at;
    this.position = this.index(this.positions.length / 3);
    if (this.position === MISSING) {
      text.at = start;
      throw text.error(
        `there is no vertex ${text.integer()}: they count from 1, and ${this.positions.length / 3} come before this line`,
      );
    }
    if (this.position > this.largest) {
      this.largest = this.position;
      this.largestAt = start;
    }
    this.uv = this.normal = MISSING;
    let fields = 0;
    for (let slash = 0; slash < 2 && text.peek() === SLASH; slash++) {
      text.at++;
      fields++;
      if (text.peek() === SLASH || text.peek() <= SPACE) continue;
      fields++;
      if (slash === 0) this.uv = this.index(this.uvs.length / 2);
      else this.normal = this.index(this.normals.length / 3);
    }
    return fields;
  }

  private readFace(): void {
    const { text, faces } = this;
    let [size, fields, earlier] = [0, 0, 0];
    for (; text.hasMore(); size++) {
      earlier = fields;
      fields = this.readCorner();
      faces.add(this.position, this.uv, this.normal);
    }
    if (text.at === text.bytes.length && (size < 3 || fields < earlier)) throw text.expected('the rest of a face');
    if (size < 3) {
      faces.drop(size);
      this.warnOnce('faces with fewer than three corners are left out');
      return;
    }
    faces.sizes.push(size);
    faces.length += triangleCount(size) * 3;
  }

  private readLineOrPoints(elements: Elements): void {
    for (let count = 0; this.text.hasMore(); count++) {
      if (elements === this.lines && count > 1) elements.add(this.position, this.uv, MISSING);
      this.readCorner();
      elements.add(this.position, this.uv, elements === this.points ? this.normal : MISSING);
    }
    if (elements === this.lines) elements.drop(elements.corners.length % 2);
    elements.length = elements.corners.length;
  }

  private readStatement(keyword: string): void {
    const { text } = this;
    if (keyword === 'l' || keyword === 'p') this.readLineOrPoints(keyword === 'l' ? this.lines : this.points);
    else if (keyword === 'fo') this.readFace();
    else if (keyword === 'mtllib') this.libraries.add(text.rest());
    else if (keyword === 'usemtl') {
      this.endRuns();
      this.material = text.rest();
    } else if (keyword === 'o' || keyword === 'g') {
      this.endRuns();
      this.part = keyword === 'o' ? this.partNamed(text.rest(), '') : this.partNamed(this.part.object, text.rest());
    } else if (keyword === 's') {
      this.faces.endSmoothing(this.smoothingGroup);
      const name = text.word().toLowerCase();
      this.smoothingGroup = name === 'on' ? 1 : Math.min(Number(name) >>> 0, BY_ANGLE - 1) || FLAT;
    } else if (FREE_FORM.test(keyword)) this.warnOnce('free-form curves and surfaces are left out');
    else if (!IGNORED.test(keyword)) {
      if (text.at === text.bytes.length && ['usemtl', 'mtllib'].some((whole) => whole.startsWith(keyword)))
        throw text.expected('the rest of a statement');
      this.warnOnce('statements that OBJ does not have are ignored', keyword);
    }
  }

  private partNamed(object: string, group: string): Part {
    const key = `${object}\n${group}`;
    const part = this.parts.get(key) ?? { object, group, runs: {} };
    this.parts.set(key, part);
    return part;
  }

  private endRuns(): void {
    for (const elements of [this.faces, this.lines, this.points]) elements.endRun(this.part, this.material);
  }

  private warnOnce(problem: string, example?: string): void {
    if (this.warned.has(problem)) return;
    this.warned.add(problem);
    this.context.warn(`${problem}, first ${example ? `${quoted(example)} ` : ''}on line ${this.text.line()}`);
  }
}
