import fc from 'fast-check';
import { Material, MaterialMulti, PhongMaterial } from 'ninua';
import { describe, expect, test } from 'vitest';
import { areaOf, areaVectors, atCorners, bytesOf, load, objOf, pngOf, rounded } from '../support/models.js';
import { difference, pictureOf, toLinear } from '../support/pictures.js';

const SQUARE = 'v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\n';
const PAINTED = `mtllib a.mtl\n${SQUARE}usemtl paint\nf 1/1 2/2 3/3 4/4\n`;
const IMAGES = {
  'red.png': await pngOf(1, 1, [200, 10, 30, 100]),
  'my grey.png': await pngOf(1, 1, [90, 90, 90, 255]),
  'lilac.png': await pngOf(2, 1, [128, 128, 255, 255, 0, 0, 0, 255]),
};
const painted = (statements) => load(PAINTED, { 'a.mtl': `newmtl paint\n${statements}\n`, ...IMAGES });
const materialOf = async (statements) => (await painted(statements)).material;

describe('geometry', () => {
  test.each([
    '1 2 3',
    '1/1 2/2 3/3',
    '1//1 2//1 3//1',
    '1/1/1 2/2/1 3/3/1',
    '-4/-4/-1 -3/-3/-1 -2/-2/-1',
    '1/ 2/ 3/',
    '1// 2// 3//',
    '1 2 \\\r\n3',
    '+1 2 3 # note',
  ])('reads the face %j', async (face) => {
    const { mesh, warnings } = await load(`${SQUARE}f ${face}\n`);
    expect(atCorners(mesh, 'positions')).toEqual([
      [0, 0, 0],
      [1, 0, 0],
      [1, 1, 0],
    ]);
    if (mesh.uvs)
      expect(atCorners(mesh, 'uvs')).toEqual([
        [0, 1],
        [1, 1],
        [1, 0],
      ]);
    expect(warnings).toEqual([]);
  });

  test('reads numbers in every notation', async () => {
    const spellings = [
      String,
      (x) => x.toFixed(6),
      (x) => x.toExponential(8).toUpperCase(),
      (x) => x.toFixed(40),
      (x) => x.toFixed(3).replace('.', ',').replace(/^\d/, '+$&'),
      (x) => String(x).replace(/^0\./, '.'),
    ];
    await fc.assert(
      fc.asyncProperty(
        fc.oneof(
          fc.double({ min: -1e6, max: 1e6, noNaN: true }),
          fc.integer().map((n) => n / 977),
        ),
        fc.constantFrom(...spellings),
        async (value, spell) => {
          const { mesh } = await load(`v ${spell(value)}\t1e7 0\nv 0 -1e7 ${spell(value)}`);
          const expected = Math.fround(Number(spell(value).replace(',', '.')));
          expect([...mesh.positions.read()]).toEqual([expected, 1e7, 0, 0, -1e7, expected]);
        },
      ),
      { numRuns: 300 },
    );
  });

  test('covers a concave polygon exactly, with its winding, in any plane', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 4, maxLength: 300, size: 'max' }),
        fc.nat(2),
        fc.boolean(),
        async (radii, axis, backwards) => {
          const step = ((backwards ? -2 : 2) * Math.PI) / radii.length;
          const positions = radii.map((radius, at) =>
            [0, 1, 2].map(
              (part) => [0, radius * Math.cos(at * step), radius * Math.sin(at * step)][(part + 3 - axis) % 3],
            ),
          );
          const { mesh } = await load(objOf({ positions, faces: [[...radii.keys()]] }));
          const area = radii.reduce((sum, radius, at) => sum + (radius * radii.at(at - 1) * Math.sin(step)) / 2, 0);
          expect(mesh.indices.length).toBe((radii.length - 2) * 3);
          expect(areaOf(mesh)).toBeCloseTo(Math.abs(area), 3);
          expect(areaVectors(mesh).reduce((sum, vector) => sum + vector[axis], 0)).toBeCloseTo(area, 3);
        },
      ),
    );
  });

  test('takes faces before their vertices, and weights after them', async () => {
    const { mesh } = await load('f 1 2 3\nv 0 0 0 1\nv 2 0 0 1\nv 0 2 0 1\n');
    expect([areaOf(mesh), mesh.colors]).toEqual([2, null]);
  });

  test('makes lines and points meshes of their own', async () => {
    const { meshes } = await load(`${SQUARE}l 1/1 2/2 3/3\nl 4\np 1 -1\nf 1 2 3\n`);
    expect(meshes.map((mesh) => [mesh.mode, mesh.indices.length])).toEqual([
      ['triangles', 3],
      ['lines', 4],
      ['points', 2],
    ]);
    expect(atCorners(meshes[1], 'positions')).toEqual([
      [0, 0, 0],
      [1, 0, 0],
      [1, 0, 0],
      [1, 1, 0],
    ]);
  });

  test('names meshes by object and group, and gives each only its own vertices', async () => {
    const { model, meshes } = await load(
      `${SQUARE}o Tür\ng lid\nf 1 2 3\ng box\nf 1 3 4\ng lid\nf 1 3 4\no 椅子 2\nf 1 2 4\n`,
    );
    expect(Object.fromEntries(meshes.map((mesh) => [mesh.name, mesh.positions.length / 3]))).toEqual({
      lid: 4,
      box: 3,
      '椅子 2': 3,
    });
    expect(model.find('lid').parents[0].name).toBe('Tür');
  });

  test.each(['1 0.2 0', '255 51 0', '1 0.2 0 1'])('reads the vertex colour %s as sRGB', async (color) => {
    const { mesh } = await load(`v 0 0 0\nv 1 0 0 ${color}\nv 0 1 0\nf 1 2 3\n`);
    expect(rounded(atCorners(mesh, 'colors'))).toEqual(
      rounded([
        [1, 1, 1],
        [1, toLinear(51), 0],
        [1, 1, 1],
      ]),
    );
  });

  test('keeps the detail of objects that are far from each other', async () => {
    const { meshes } = await load(
      'o a\nv 0 0 0\nv .01 0 0\nv 0 .01 0\nf 1 2 3\no b\nv 5e6 0 0\nv 5000000.01 0 0\nv 5e6 .01 0\nf 4 5 6\n',
    );
    for (const mesh of meshes) expect(areaOf(mesh)).toBeCloseTo(5e-5, 9);
  });

  test('warns once of each kind of thing that it leaves out', async () => {
    const { warnings } = await load(`${SQUARE}f 1 2\nf 1\ncstype bezier\nsurf 0 1\nwobble\nf 1/9 2/9 3/9\n`);
    expect(warnings).toEqual(
      [/fewer than three.*line 10/, /free-form.*line 12/, /"wobble" on line 14/, /texture coordinates/].map((pattern) =>
        expect.stringMatching(pattern),
      ),
    );
  });

  test.each([
    ['f 1 2 5\n', /line 10: there is no vertex 5/],
    ['f 0 1 2\n', /line 10: there is no vertex 0/],
    ['f 1 2 -5\n', /line 10: there is no vertex -5/],
    ['f 1 2 3.5\n', /line 10: expected a whole number/],
    ['\r\n\rv 1 2 x\n', /line 12: expected a number, but found "x"/],
    ['v 1 2', /line 10: .*cut short/],
    ['f 1 2', /line 10: .*cut short/],
    ['f 1/1/1 2/2/1 3/3', /line 10: .*cut short/],
  ])('refuses %j', async (ending, message) => {
    await expect(load(SQUARE + ending)).rejects.toThrow(message);
  });
});

describe('materials', () => {
  test('runs become surfaces, with materials from several libraries', async () => {
    const files = {
      'a.mtl': 'newmtl Material #1\nKd 1 0 0',
      'b c.mtl': 'newmtl Material #2\nKd 0 1 0',
      'd.mtl': 'NEWMTL Blau\nkd 0 0 1',
    };
    const faces = ['Material #1', 'Material #2', 'Material #1', 'blau # note']
      .map((name) => `usemtl ${name}\nf 1 2 3\n`)
      .join('');
    const { mesh, warnings } = await load(`mtllib a.mtl b c.mtl\n${SQUARE}${faces}mtllib "d.mtl"`, files);
    expect(mesh.material).toBeInstanceOf(MaterialMulti);
    expect(
      mesh.surface.items.map(({ identifier, start, length }) => [
        start,
        length,
        mesh.material.get(identifier).diffuseColor,
      ]),
    ).toEqual([
      [0, 6, [1, 0, 0]],
      [6, 3, [0, 1, 0]],
      [9, 3, [0, 0, 1]],
    ]);
    expect(warnings).toEqual([]);
  });

  test('reads the classic keys', async () => {
    const material = await materialOf(
      'Kd 0.2 0.4 1\nKs 0.25\nKe 17 0.2 0\nNs 90\nNi 1.7\nd -halo 0.5\nKa spectral x.rfl',
    );
    expect(material).toBeInstanceOf(PhongMaterial);
    expect(material).toMatchObject({
      specularColor: [0.25, 0.25, 0.25],
      shininess: 90,
      refraction: 1.7,
      alpha: 0.5,
      doubleSided: true,
    });
    expect(rounded([material.diffuseColor, material.emissiveColor])).toEqual(
      rounded([
        [toLinear(51), toLinear(102), 1],
        [17, toLinear(51), 0],
      ]),
    );
    for (const part of (await materialOf('Kd xyz 0.47525 0.5 0.5445')).diffuseColor) expect(part).toBeCloseTo(0.5, 3);
  });

  test('is not darkened by Ka, map_Ka or an Ni of 1', async () => {
    const picture = (extra) =>
      pictureOf(
        bytesOf(PAINTED),
        {},
        { resolve: (name) => IMAGES[name] ?? bytesOf(`newmtl paint\nmap_Kd red.png\n${extra}`) },
      );
    expect(difference(await picture(''), await picture('Ka 0 0 0\nNi 1\nmap_Ka my grey.png')).largest).toBe(0);
  });

  test.each([
    ['d 0.25\nTr 0.25', 0.25],
    ['Tr 0.25\nd 1', 1],
    ['Tr 0.25', 0.75],
    ['Tr 1', 1],
    ['illum 4\nTf 0.5 0.5 0.5', 0.5],
    ['Tf 0 0 0', 1],
  ])('%j is an opacity of %d', async (statements, alpha) => {
    expect((await materialOf(statements)).alpha).toBe(alpha);
  });

  test.each([
    ['', [1, 1, 1]],
    ['Kd 0 0 0', [1, 1, 1]],
    ['Kd 0.588 0.588 0.588', [1, 1, 1]],
    ['Kd 1 0 1', [1, 0, 1]],
  ])('a map with %j is tinted %j', async (color, tint) => {
    expect((await materialOf(`${color}\nmap_Kd red.png`)).diffuseColor).toEqual(tint);
  });

  test('a missing map is a warning, and does not leave the surface black', async () => {
    const { material, warnings } = await painted('Kd 0 0 0\nmap_Kd gone.png\nmap_Ke gone.png');
    expect([material.diffuseColor[0] > 0.3, material.emissiveColor]).toEqual([true, [0, 0, 0]]);
    expect(warnings).toEqual([expect.stringContaining('"gone.png"')]);
  });

  test('a bad line in a library costs only itself', async () => {
    const { material, warnings } = await painted('Ns high\nKd 0 1 0');
    expect([material.diffuseColor, warnings]).toEqual([
      [0, 1, 0],
      [expect.stringMatching(/"a.mtl": line 2: expected a number/)],
    ]);
  });

  test('PBR keys give a physical material', async () => {
    const material = await materialOf('Kd 0.2 0.4 0.6\nPr 0.3\nPm 0\nmap_Pm my grey.png\nnorm lilac.png\nd 0.5');
    expect(material).toBeInstanceOf(Material);
    expect(material).toMatchObject({ baseColor: [0.2, 0.4, 0.6, 0.5], roughness: 0.3, metallic: 1 });
    expect([material.metallicMap.path, material.normalMap.path]).toEqual(['my grey.png', 'lilac.png']);
  });

  test('a bump map is told from a normal map by its colours', async () => {
    const [heights, normals] = [
      await materialOf('bump my grey.png -bm 3'),
      await materialOf('map_Bump -bm 0.5 lilac.png'),
    ];
    expect([heights.bumpMap.path, heights.bumpScale, heights.normalMap]).toEqual(['my grey.png', 3, null]);
    expect([normals.normalMap.path, normals.normalScale, normals.bumpMap]).toEqual(['lilac.png', 0.5, null]);
  });

  test('options pick a channel and change its range', async () => {
    const { alphaMap, diffuseMap } = await materialOf(
      'map_d -imfchan r red.png\nmap_Kd -blendu off -mm 0.2 2 -clamp on -t 0 0 0 my grey.png',
    );
    expect([[...alphaMap.image.read()], [...diffuseMap.image.read()], diffuseMap.repeat]).toEqual([
      [200, 200, 200, 255],
      [231, 231, 231, 255],
      'clamp',
    ]);
  });

  test('scale and offset give the picture that moved UVs give', async () => {
    const image = await pngOf(2, 2, [255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255]);
    const picture = (obj, options) =>
      pictureOf(
        bytesOf(obj),
        {},
        { resolve: (name) => (name === 'a.mtl' ? bytesOf(`newmtl paint\nmap_Kd ${options} 4.png`) : image) },
      );
    const moved = PAINTED.replace(/vt (\d) (\d)/g, (_, u, v) => `vt ${u * 2 + 0.25} ${v * 0.5 + 0.125}`);
    expect(
      difference(await picture(PAINTED, '-s 2 0.5 1 -o 0.25 0.125'), await picture(moved, '')).largest,
    ).toBeLessThan(2);
  });

  test('a sheet with another material on its back shows each from its own side', async () => {
    const obj = bytesOf(`mtllib a.mtl\n${SQUARE}usemtl front\nf 1 2 3 4\nusemtl back\nf 1 4 3 2\n`);
    const middle = async (z) => {
      const { pixels } = await pictureOf(
        obj,
        { size: '9x9', eye: [0.5, 0.5, z] },
        { resolve: () => bytesOf('newmtl front\nKd 1 0 0\nnewmtl back\nKd 0 0 1') },
      );
      return pixels[160] - pixels[162];
    };
    expect([(await middle(3)) > 100, (await middle(-3)) < -100]).toEqual([true, true]);
  });
});

describe('materials', () => {
  const faces = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\nusemtl b\nf 3 2 1\nf 1 2 3\n';
  const materialsOf = async (...given) => (await load(...given)).material.items;

  test("may stand in the file, before or after their use, and win over a library's", async () => {
    const text = `mtllib m.mtl\nnewmtl a\nNs 7\n${faces}newmtl b\nNs 9\n`;
    expect((await materialsOf(text, { 'm.mtl': 'newmtl a\nNs 1\n' })).map((each) => each.shininess)).toEqual([7, 9]);
    expect((await load(text, { 'm.mtl': '#' })).warnings).toEqual([]);
  });

  test('are opaque if all are wholly clear, but not if only some are', async () => {
    const alphas = async (second) =>
      (await materialsOf(`newmtl a\nd 0\nnewmtl b\nd ${second}\nnewmtl unused\n${faces}`)).map(({ alpha }) => alpha);
    expect([await alphas(0), await alphas(0.5)]).toEqual([
      [1, 1],
      [0, 0.5],
    ]);
  });

  test('have the physical layers, and name what is left out', async () => {
    const text = `newmtl a\nPr 0.5\nPc 1\nPcr 0.25\naniso 0.5\nanisor 0.25\nnewmtl b\ndecal x.png\nKd spectral x.rfl\n${faces}`;
    const { material, warnings } = await load(text);
    const { clearcoat, clearcoatRoughness, anisotropy, anisotropyRotation } = material.items[0];
    expect([clearcoat, clearcoatRoughness, anisotropy, anisotropyRotation]).toEqual([1, 0.25, 0.5, 90]);
    expect(warnings).toEqual([expect.stringContaining('"decal"'), expect.stringContaining('"spectral kd"')]);
  });
});
