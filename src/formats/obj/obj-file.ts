import { BY_ANGLE, FLAT } from '../../scene/geometry/normals/fans.js';
import { type LoadContext, quoted } from '../load-context.js';
import { triangleCount } from '../mesh/triangulate.js';
import { type NumberList, valueList } from '../number-list.js';
import { Byte, type TextScanner } from '../text-scanner.js';
import { Elements, type Part } from './elements.js';
import { MtlStatements } from './mtl-file.js';
import { Polypaint } from './polypaint.js';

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
  /** Those that stand in the file itself. */
  readonly materials = new MtlStatements('');
  smoothingGroup = BY_ANGLE;
  private part = this.partNamed('', '');
  private material = '';
  private readonly polypaint = new Polypaint();
  /** Faces may come before their vertices, so the largest number is checked at the end. */
  private largest = -1;
  private largestAt = 0;
  private readonly warned = new Set<string>();
  /** The indices of the corner that was read last, with -1 for none. */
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
    while (text.at < end && text.skipBlanks()) {
      const { at } = text;
      text.skipWord();
      const first = bytes[at] | Byte.space;
      const second = text.at - at === 2 ? bytes[at + 1] | Byte.space : text.at - at;
      if (first === Byte.v && second === 1) this.readPosition();
      else if (first === Byte.f && second === 1) this.readFace();
      else if (first === Byte.v && second === Byte.n) text.append(this.normals, 3);
      else if (first === Byte.v && second === Byte.t) {
        text.append(this.uvs, 1);
        if (text.hasMore()) text.append(this.uvs, 1);
        else this.uvs.push(0);
      } else {
        text.at = at;
        if (text.takeByteOrderMark()) continue;
        if (bytes[at] === Byte.hash) this.polypaint.read(text, this.positions.length / 3);
        else this.readStatement(text.word().toLowerCase());
      }
      text.skipLine();
    }
    return text.at;
  }

  finish(): void {
    this.endRuns();
    const count = this.positions.length / 3;
    if (this.largest >= count) {
      this.text.at = this.largestAt;
      throw this.text.error(`there is no vertex ${this.text.integer()}: the file has ${count}`);
    }
    if (count === 0) throw this.text.error('the file ends without any vertex');
    this.polypaint.addTo(this.colors);
    if (this.colors.length > 0) this.colors.padTo(this.positions.length, Number.NaN);
  }

  private readPosition(): void {
    const { text, positions, colors } = this;
    text.append(positions, 3);
    if (!text.hasMore()) return;
    // One more number is a weight, which only curves use. Three or more are a colour.
    const red = text.number();
    if (!text.hasMore()) return;
    colors.padTo(positions.length - 3, Number.NaN);
    colors.push(red);
    colors.push(text.number());
    colors.push(text.number());
  }

  /** Reads a number from 1, or one that counts back from the end of `list`. Gives -1 if that is before its start. */
  private index(list: NumberList<Float64Array>, size: number): number {
    const number = this.text.integer();
    if (number > 0) return Math.min(number, 0x3fffffff) - 1;
    return number < 0 ? Math.max(-1, list.length / size + number) : -1;
  }

  /** Returns how many slashes and numbers it had. */
  private readCorner(): number {
    const { text } = this;
    const start = text.at;
    this.position = this.index(this.positions, 3);
    if (this.position < 0) {
      text.at = start;
      throw text.error(
        `there is no vertex ${text.integer()}: they count from 1, and ${this.positions.length / 3} come before this line`,
      );
    }
    if (this.position > this.largest) {
      this.largest = this.position;
      this.largestAt = start;
    }
    this.uv = this.normal = -1;
    let fields = 0;
    for (let slash = 0; slash < 2 && text.peek() === Byte.slash; slash++) {
      text.at++;
      fields++;
      if (text.peek() === Byte.slash || text.peek() <= Byte.space) continue;
      fields++;
      if (slash === 0) this.uv = this.index(this.uvs, 2);
      else this.normal = this.index(this.normals, 3);
    }
    return fields;
  }

  private readFace(): void {
    const { text, faces } = this;
    let size = 0;
    let fields = 0;
    let earlier = 0;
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
      if (elements === this.lines && count > 1) elements.add(this.position, this.uv, -1);
      this.readCorner();
      elements.add(this.position, this.uv, elements === this.points ? this.normal : -1);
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
      this.material = text.identifier();
    } else if (keyword === 'o' || keyword === 'g') {
      this.endRuns();
      this.part = keyword === 'o' ? this.partNamed(text.rest(), '') : this.partNamed(this.part.object, text.rest());
    } else if (keyword === 's') {
      this.faces.endSmoothing(this.smoothingGroup);
      const name = text.word().toLowerCase();
      this.smoothingGroup = name === 'on' ? 1 : Math.min(Number(name) >>> 0, BY_ANGLE - 1) || FLAT;
    } else if (FREE_FORM.test(keyword)) this.warnOnce('free-form curves and surfaces are left out');
    // To pass over a vertex would give all later ones the wrong number.
    else if (/^v[tn]?[^a-z_]/.test(keyword))
      throw text.error(`${quoted(keyword)} needs a plain space after its keyword`);
    else if (!IGNORED.test(keyword) && !this.materials.read(keyword, text)) {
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
