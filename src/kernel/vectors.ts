import { F32x4, type FloatLike, type Mask } from './lanes.js';

/** Four vectors at once, one in each lane: every component is an `F32x4`. */
export abstract class Vector {
  constructor(readonly parts: readonly F32x4[]) {}

  /** A vector of this size with other components. */
  map(change: (part: F32x4, index: number) => F32x4): this {
    return new (this.constructor as new (...parts: F32x4[]) => this)(...this.parts.map(change));
  }

  private zip(other: this | FloatLike, combine: (a: F32x4, b: FloatLike) => F32x4): this {
    return this.map((part, index) => combine(part, other instanceof Vector ? other.parts[index] : other));
  }

  get x(): F32x4 {
    return this.parts[0];
  }
  get y(): F32x4 {
    return this.parts[1];
  }

  add(other: this | FloatLike): this {
    return this.zip(other, (a, b) => a.add(b));
  }
  sub(other: this | FloatLike): this {
    return this.zip(other, (a, b) => a.sub(b));
  }
  mul(other: this | FloatLike): this {
    return this.zip(other, (a, b) => a.mul(b));
  }
  div(other: this | FloatLike): this {
    return this.zip(other, (a, b) => a.div(b));
  }
  min(other: this | FloatLike): this {
    return this.zip(other, (a, b) => a.min(b));
  }
  max(other: this | FloatLike): this {
    return this.zip(other, (a, b) => a.max(b));
  }
  mix(other: this | FloatLike, amount: FloatLike): this {
    return this.zip(other, (a, b) => a.mix(b, amount));
  }
  neg(): this {
    return this.map((part) => part.neg());
  }
  oneMinus(): this {
    return this.map((part) => part.oneMinus());
  }
  saturate(): this {
    return this.map((part) => part.saturate());
  }
  negateIf(condition: Mask): this {
    return this.map((part) => part.negateIf(condition));
  }
  largest(): F32x4 {
    return this.parts.reduce((a, b) => a.max(b));
  }
  smallest(): F32x4 {
    return this.parts.reduce((a, b) => a.min(b));
  }
  dot(other: this): F32x4 {
    return this.mul(other).parts.reduce((a, b) => a.add(b));
  }
  length(): F32x4 {
    return this.dot(this).sqrt();
  }

  /** A zero vector stays zero. */
  normalize(): this {
    return this.mul(this.dot(this).max(1e-37).sqrt().reciprocal());
  }

  /** This where `condition` holds, `otherwise` elsewhere. */
  where(condition: Mask, otherwise: this | FloatLike): this {
    return this.zip(otherwise, (a, b) => condition.select(a, F32x4.of(b)));
  }
}

export class Vec2 extends Vector {
  declare readonly size: 2;

  constructor(x: FloatLike, y: FloatLike = x) {
    super([x, y].map(F32x4.of));
  }
}

export class Vec3 extends Vector {
  declare readonly size: 3;

  constructor(x: FloatLike, y: FloatLike = x, z: FloatLike = x) {
    super([x, y, z].map(F32x4.of));
  }

  /** From the first three of `parts`. */
  static from(parts: readonly FloatLike[]): Vec3 {
    return new Vec3(parts[0], parts[1], parts[2]);
  }

  get z(): F32x4 {
    return this.parts[2];
  }

  cross(other: Vec3): Vec3 {
    return new Vec3(this.y, this.z, this.x)
      .mul(new Vec3(other.z, other.x, other.y))
      .sub(new Vec3(this.z, this.x, this.y).mul(new Vec3(other.y, other.z, other.x)));
  }
}

export class Vec4 extends Vector {
  declare readonly size: 4;

  constructor(x: FloatLike, y: FloatLike = x, z: FloatLike = x, w: FloatLike = x) {
    super([x, y, z, w].map(F32x4.of));
  }

  get z(): F32x4 {
    return this.parts[2];
  }
  get w(): F32x4 {
    return this.parts[3];
  }
  get xyz(): Vec3 {
    return Vec3.from(this.parts);
  }
}

/** A matrix of any shape, as its columns. */
export class Matrix<Column extends Vector> {
  constructor(readonly columns: readonly Column[]) {}

  /** A 3x3 matrix of constants, written row by row. */
  static ofRows(rows: readonly (readonly number[])[]): Matrix<Vec3> {
    return new Matrix([0, 1, 2].map((column) => Vec3.from(rows.map((row) => row[column]))));
  }

  /** Multiplies a vector. A column beyond its last component is a translation. */
  apply(vector: Vector): Column {
    return this.columns
      .map((column, index) => column.mul(vector.parts[index] ?? 1))
      .reduce((sum, term) => sum.add(term));
  }
}
