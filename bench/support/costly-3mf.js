// The kinds of costly-files.js in 3MF.
import { zipSync } from 'fflate';
import { list, text } from './repeat.js';

const vertex = (x, y, z = 0) => `<vertex x="${x}" y="${y}" z="${z}"/>`;
const triangle = (more = '') => `<triangle v1="0" v2="1" v3="2" ${more}/>`;
const object = (id, shapes = `<triangles>${triangle()}</triangles>`, size = 1) =>
  `<object id="${id}"><mesh><vertices>${vertex(0, 0)}${vertex(size, 0)}${vertex(0, size)}</vertices>${shapes}</mesh></object>`;
const assembly = (id, components) => `<object id="${id}"><components>${components}</components></object>`;
const component = (id) => `<component objectid="${id}"/>`;

/** Object 1 is built, beside one so large that it covers no pixels. */
function threeMf(resources, { items = '<item objectid="1"/>', settings } = {}) {
  const large = object(0, undefined, 9999);
  const model = `<model><resources>${large}${resources}</resources><build><item objectid="0"/>${items}</build></model>`;
  const config = settings && { 'Metadata/model_settings.config': Buffer.from(`<config>${settings}</config>`) };
  return zipSync({ '3D/3dmodel.model': Buffer.from(model), ...config }, { level: 4 });
}

const lattice = (beams) =>
  `<beamlattice radius="0.1" cap="hemisphere"><beams>${'<beam v1="0" v2="1"/>'.repeat(beams)}</beams></beamlattice>`;
/** Every triangle is cut in four, `depth` times over. */
const paint = (depth) => (depth > 0 ? `${paint(depth - 1).repeat(4)}3` : '8');

export const COSTLY_3MF = {
  '3MF components': [
    8e6,
    (n) => threeMf(object(4) + text(3, (at) => assembly(at + 1, component(at + 2).repeat(Math.cbrt(n))))),
  ],
  '3MF items': [1e6, (n) => threeMf(object(1), { items: '<item objectid="1"/>'.repeat(n) })],
  '3MF deep components': [90_000, (n) => threeMf(text(n, (at) => assembly(at + 1, component(at + 2))) + object(n + 1))],
  '3MF settings of many items': [
    64_000,
    (n) =>
      threeMf(
        object(1).replace('<mesh>', `<metadatagroup>${'<metadata name="a"/>'.repeat(50_000)}</metadatagroup>$&`),
        {
          items: '<item objectid="1"/>'.repeat(n),
        },
      ),
  ],
  '3MF filaments': [
    32_000,
    (n) =>
      threeMf(assembly(1, component(2).repeat(n)) + object(2).replace('<mesh>', `${'<a/>'.repeat(100_000)}$&`), {
        settings: `<object id="1">${text(n, (at) => `<part id="2"><metadata key="extruder" value="${at + 1}"/></part>`)}</object>`,
      }),
  ],
  '3MF beams': [1e6, (n) => threeMf(object(1, lattice(n)))],
  '3MF small lattices': [
    2000,
    (n) =>
      threeMf(
        assembly(
          1,
          text(n, (at) => component(at + 2)),
        ) + text(n, (at) => object(at + 2, lattice(99))),
      ),
  ],
  '3MF deep paint': [
    64,
    (n) => threeMf(object(1, `<triangles>${triangle(`paint_color="${paint(9)}"`).repeat(n)}</triangles>`)),
  ],
  '3MF paint beside plain triangles': [
    64_000,
    (n) => threeMf(object(1, `<triangles>${triangle(`paint_color="${paint(9)}"`)}${triangle().repeat(n)}</triangles>`)),
  ],
  '3MF triangles': [8e6, (n) => threeMf(object(1, `<triangles>${triangle().repeat(n)}</triangles>`))],
  '3MF colours': [
    4e6,
    (n) =>
      threeMf(
        `<colorgroup id="9">${'<color color="#ff0000"/>'.repeat(n)}</colorgroup>${object(1, `<triangles>${triangle('pid="9" p1="0"')}</triangles>`)}`,
      ),
  ],
  '3MF mixed materials': [
    64_000,
    (n) =>
      threeMf(
        `<basematerials id="8"><base displaycolor="#ff0000"/></basematerials><compositematerials id="9" matid="8" matindices="${list(50_000, () => 0).join(' ')}">${'<composite values="1"/>'.repeat(n)}</compositematerials>${object(1, `<triangles>${text(n, (at) => triangle(`pid="9" p1="${at}"`))}</triangles>`)}`,
      ),
  ],
  '3MF layers of properties': [
    64_000,
    (n) =>
      threeMf(
        `<colorgroup id="8"><color color="#ff000080"/></colorgroup><multiproperties id="9" pids="${list(50_000, () => 8).join(' ')}">${'<multi pindices="0"/>'.repeat(n)}</multiproperties>${object(1, `<triangles>${text(n, (at) => triangle(`pid="9" p1="${at}"`))}</triangles>`)}`,
      ),
  ],
};
