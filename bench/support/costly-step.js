// The kinds of costly-files.js in STEP.
import { gzipSync } from 'node:zlib';
import { list } from './repeat.js';

/** `describe` writes entities, and returns the product that holds the rest. */
export function stepFile(describe) {
  const lines = [];
  const add = (entity) => `#${lines.push(`#${lines.length + 1}=${entity};\n`)}`;
  const point = (...at) => add(`CARTESIAN_POINT('',(${at.map((value) => value.toFixed(3))}))`);
  const axes = (...at) => add(`AXIS2_PLACEMENT_3D('',${point(...at)},$,$)`);
  const [application, origin] = [add("APPLICATION_CONTEXT('')"), axes(0, 0, 0)];
  const units = [
    add('(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))'),
    add('(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))'),
  ];
  const space = add(
    `(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT((${units}))REPRESENTATION_CONTEXT('',''))`,
  );
  const contexts = [
    add(`PRODUCT_CONTEXT('',${application},'')`),
    add(`PRODUCT_DEFINITION_CONTEXT('',${application},'')`),
  ];
  const product = (...items) => {
    const formation = add(`PRODUCT_DEFINITION_FORMATION('','',${add(`PRODUCT('a','a','',(${contexts[0]}))`)})`);
    const definition = add(`PRODUCT_DEFINITION('','',${formation},${contexts[1]})`);
    const shape = add(`SHAPE_REPRESENTATION('',(${[origin, ...items]}),${space})`);
    add(`SHAPE_DEFINITION_REPRESENTATION(${add(`PRODUCT_DEFINITION_SHAPE('','',${definition})`)},${shape})`);
    return { definition, shape };
  };
  const assembly = (part, count) => {
    const places = list(count, (at) => axes(at, at % 7, 0));
    const whole = product(...places);
    for (const place of places) {
      const use = add(`NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',${whole.definition},${part.definition},$)`);
      const motion = add(`ITEM_DEFINED_TRANSFORMATION('','',${origin},${place})`);
      const relation = add(
        `(REPRESENTATION_RELATIONSHIP('','',${part.shape},${whole.shape})REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION(${motion})SHAPE_REPRESENTATION_RELATIONSHIP())`,
      );
      add(`CONTEXT_DEPENDENT_SHAPE_REPRESENTATION(${relation},${add(`PRODUCT_DEFINITION_SHAPE('','',${use})`)})`);
    }
    return whole;
  };
  /** Whole surfaces, without bounds. */
  const shell = (surfaces) => {
    const faces = surfaces.map((surface) => add(`ADVANCED_FACE('',(),${surface},.T.)`));
    return add(`SHELL_BASED_SURFACE_MODEL('',(${add(`OPEN_SHELL('',(${faces}))`)}))`);
  };
  /** A sheet of `side` by `side` control points, of which every other is raised by `height`. */
  const spline = (side = 2, height = 0) => {
    const rows = list(side, (y) => `(${list(side, (x) => point(x, y, ((x + y) % 2) * height))})`);
    const degree = Math.min(side - 1, 3);
    const knots = list(side - degree + 1, (at) => `${at}.`);
    const repeats = `(${knots.map((_, at) => (at % (knots.length - 1) ? 1 : degree + 1))})`;
    return add(
      `B_SPLINE_SURFACE_WITH_KNOTS('',${degree},${degree},(${rows}),.UNSPECIFIED.,.F.,.F.,.F.,${repeats},${repeats},(${knots}),(${knots}),.UNSPECIFIED.)`,
    );
  };
  describe({ add, origin, space, axes, product, assembly, shell, spline });
  return `ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\nDATA;\n${lines.join('')}ENDSEC;\nEND-ISO-10303-21;\n`;
}

export const COSTLY_STEP = {
  'STEP assemblies': [
    256_000,
    (n) =>
      stepFile(({ product, assembly, shell, spline }) =>
        list(3, () => Math.cbrt(n)).reduce(assembly, product(shell([spline()]))),
      ),
  ],
  'STEP assemblies of many faces': [
    4000,
    (n) =>
      stepFile(({ product, assembly, shell, spline }) =>
        list(2, () => Math.sqrt(n)).reduce(assembly, product(shell(Array(200).fill(spline())))),
      ),
  ],
  'STEP mapped items': [
    256_000,
    (n) =>
      stepFile(({ add, origin, space, axes, product, shell, spline }) => {
        const mapped = (items) => {
          const map = add(
            `REPRESENTATION_MAP(${origin},${add(`SHAPE_REPRESENTATION('',(${[origin, ...items]}),${space})`)})`,
          );
          return list(Math.cbrt(n), (at) => add(`MAPPED_ITEM('',${map},${axes(at, at % 7, 0)})`));
        };
        product(...mapped(mapped(mapped([shell([spline()])]))));
      }),
  ],
  'STEP faces on one surface': [
    2000,
    (n) => stepFile(({ product, shell, spline }) => product(shell(Array(n).fill(spline(60))))),
  ],
  'STEP packed entities': [
    256_000,
    (n) =>
      gzipSync(
        stepFile(({ product, shell, spline }) => product(shell([spline()]))).replace(
          'DATA;\n',
          `$&${"#9999=DIRECTION('',(0.,0.,1.));\n".repeat(n)}`,
        ),
      ),
  ],
  'STEP packed faces': [
    64_000,
    (n) => gzipSync(stepFile(({ product, shell, spline }) => product(shell(Array(n).fill(spline()))))),
  ],
};
