/** GLSL's types. Equal types are the same object, and a value of any type is a flat list of 32-bit cells. */
export type Scalar = 'float' | 'int' | 'uint' | 'bool';

export interface Member {
  readonly name: string;
  readonly type: Type;
  /** Its first cell within the struct. */
  readonly start: number;
}

export interface Type {
  readonly name: string;
  readonly kind: 'void' | 'scalar' | 'vector' | 'matrix' | 'sampler' | 'array' | 'struct';
  /** In cells. */
  readonly size: number;
  /** Of a scalar, vector or matrix. */
  readonly scalar?: Scalar;
  /** What indexing gives: a component, a column or an element. */
  readonly element?: Type;
  /** How many of those there are. */
  readonly length: number;
  readonly members?: readonly Member[];
  readonly holdsSampler?: boolean;
}

export const NAMED_TYPES = new Map<string, Type>();

function named(type: Type): Type {
  NAMED_TYPES.set(type.name, type);
  return type;
}

function family(scalar: Scalar, prefix: string): Type[] {
  const element = named({ name: scalar, kind: 'scalar', size: 1, length: 1, scalar });
  const vector = (size: number): Type =>
    named({ name: `${prefix}vec${size}`, kind: 'vector', size, length: size, scalar, element });
  return [element, vector(2), vector(3), vector(4)];
}

const FAMILIES = {
  float: family('float', ''),
  int: family('int', 'i'),
  uint: family('uint', 'u'),
  bool: family('bool', 'b'),
};

/** A size of 1 gives the scalar. */
export function vectorType(scalar: Scalar, size: number): Type {
  return FAMILIES[scalar][size - 1];
}

export function matrixType(columns: number, rows: number): Type {
  return NAMED_TYPES.get(`mat${columns}x${rows}`) as Type;
}

for (const columns of [2, 3, 4]) {
  for (const rows of [2, 3, 4]) {
    const [name, element] = [`mat${columns}x${rows}`, vectorType('float', rows)];
    const shape = { kind: 'matrix', size: columns * rows, length: columns, scalar: 'float', element } as const;
    NAMED_TYPES.set(name, named({ name: columns === rows ? `mat${columns}` : name, ...shape }));
  }
}

export const VOID = named({ name: 'void', kind: 'void', size: 0, length: 0 });
/** Its cell holds its number among the shader's samplers. */
export const SAMPLER = named({ name: 'sampler2D', kind: 'sampler', size: 1, length: 1, holdsSampler: true });
export const CUBE_SAMPLER = named({ ...SAMPLER, name: 'samplerCube' });
export const [FLOAT, INT, UINT, BOOL] = Object.values(FAMILIES).map(([scalar]) => scalar);

const arrayTypes = new WeakMap<Type, Map<number, Type>>();

/** A length of 0 is one that an initializer has yet to give. */
export function arrayType(element: Type, length: number): Type {
  const byLength = arrayTypes.get(element) ?? new Map<number, Type>();
  const type = byLength.get(length) ?? {
    name: `${element.name}[${length || ''}]`,
    kind: 'array',
    size: element.size * length,
    element,
    length,
    holdsSampler: element.holdsSampler,
  };
  arrayTypes.set(element, byLength.set(length, type));
  return type;
}

export function structType(name: string, fields: readonly { name: string; type: Type }[]): Type {
  let size = 0;
  const members = fields.map((field) => {
    size += field.type.size;
    return { ...field, start: size - field.type.size };
  });
  return { name, kind: 'struct', size, length: 1, members, holdsSampler: fields.some(({ type }) => type.holdsSampler) };
}

/** The type of each cell. A sampler's is undefined. */
export function scalarsOf(type: Type): (Scalar | undefined)[] {
  if (type.members) return type.members.flatMap((member) => scalarsOf(member.type));
  const item = type.kind === 'array' ? scalarsOf(type.element as Type) : [type.scalar];
  return Array.from({ length: type.size }, (_, index) => item[index % item.length]);
}

const typeNumbers = new WeakMap<Type, number>();
let typesNumbered = 0;

function numberOf(type: Type): number {
  if (!typeNumbers.has(type)) typeNumbers.set(type, typesNumbered++);
  return typeNumbers.get(type) as number;
}

/** Equal for equal lists of types. Names would not do, as two structs may share one. */
export function signatureOf(types: readonly Type[]): string {
  return types.map(numberOf).join();
}

export function isWhole({ scalar }: Type): boolean {
  return scalar === 'int' || scalar === 'uint';
}
