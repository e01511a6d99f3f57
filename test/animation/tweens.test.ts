import fc from 'fast-check';
import { advanceTweens, createBox, Group, Material, PointLight, Scene, Shaders, Surface, tween } from 'ninua';
import { describe, expect, it, vi } from 'vitest';
import { runScript, WITH_GC } from '../support/command.js';

const linear = { ease: 'linear' };
const close = (values) => values.map((value) => expect.closeTo(value, 9));

function setUp(options = {}) {
  const scene = new Scene();
  const box = createBox(scene, options);
  box.material = new Material(box);
  return { scene, box, material: box.material, step: (seconds) => advanceTweens(scene, seconds) };
}

describe('values', () => {
  it('goes to, from and by a value', () => {
    const { box, step } = setUp({ position: [2, 0, 0], rotation: [0, 10, 0] });
    tween(box, { to: { position: [4, 8, 0] }, from: { scale: 5 }, by: { rotation: [0, 720, 0] }, ...linear });
    expect(box.scale).toEqual([5, 5, 5]);
    step(0.25);
    expect([box.position, box.scale, box.rotation]).toEqual([
      [2.5, 2, 0],
      [4, 4, 4],
      [0, 190, 0],
    ]);
    step(5);
    expect([box.position, box.scale, box.rotation]).toEqual([
      [4, 8, 0],
      [1, 1, 1],
      [0, 730, 0],
    ]);
  });

  it('mixes colours in linear light, and gives an opaque one alpha', () => {
    const { material, step } = setUp();
    tween(material, { to: { baseColor: 'rgb(255 0 0 / 0%)', 'emissive.g': 2, roughness: 1 }, ...linear });
    step(0.5);
    expect([material.baseColor, material.emissive, material.roughness]).toEqual([[1, 0.5, 0.5, 0.5], [0, 1, 0], 0.75]);
    tween(material, { to: { baseColor: 'blue' } });
    step(1);
    expect(material.baseColor).toEqual([0, 0, 1]);
  });

  it('reaches into fog, shader variables and morph weights', () => {
    const { scene, box, step } = setUp();
    scene.fog = { color: 'black', density: 0 };
    const shaders = new Shaders(scene, { variables: { time: 0, tint: [0, 0, 0, 0] } });
    box.morphWeights = [0, 0];
    tween(scene, { to: { 'fog.density': 2, 'fog.color': 'white' }, ...linear });
    tween(shaders, { to: { 'variables.time': 10, 'variables.tint': 'lime' }, ...linear });
    tween(box, { to: { 'morphWeights.1': 1 }, ...linear });
    step(0.5);
    expect(scene.fog).toEqual({ color: [0.5, 0.5, 0.5], density: 1 });
    expect({ ...shaders.variables }).toEqual({ time: 5, tint: [0, 0.5, 0, 0.5] });
    expect(box.morphWeights).toEqual([0, 0.5]);
  });

  it("moves a fog's near and far together, past each other's old values", () => {
    const { scene, step } = setUp();
    scene.fog = { near: 1, far: 10 };
    tween(scene, { to: { 'fog.near': 21, 'fog.far': 30 }, ...linear });
    step(0.5);
    expect(scene.fog).toMatchObject({ near: 11, far: 20 });
    expect(() => tween(scene, { to: { 'fog.near': 25 } })).toThrow(/far beyond near/);
  });

  it('takes a list for the weight of a lone morph target', () => {
    const { box, step } = setUp({ morphWeights: [0] });
    tween(box, { to: { morphWeights: [1] }, ...linear });
    step(0.25);
    expect(box.morphWeights).toEqual([0.25]);
  });

  it('refuses at once a colour for a vector, and a property of whole numbers', () => {
    const { box } = setUp();
    expect(() => tween(box, { to: { position: 'red' } })).toThrow(/to.position must be/);
    expect(() => tween(new Surface(box), { to: { start: 30 } })).toThrow(/start must be a whole number/);
  });

  it('turns a quaternion at an even speed, the short way', () => {
    const { box, step } = setUp();
    tween(box, { to: { quaternion: [0, 0, -3, -3] }, ...linear });
    step(1 / 3);
    expect(box.rotation).toEqual(close([0, 0, 30]));
  });

  it.each([
    [{ to: { name: 1 } }, /"name"/],
    [{ to: { positon: [0, 0, 0] } }, /"positon"/],
    [{ to: { 'position.w': 1 } }, /"position.w"/],
    [{ to: { material: 1 } }, /"material"/],
    [{ to: { position: [1, 2] } }, /to.position must be 3 finite/],
    [{ to: { scale: 1 }, by: { scale: 1 } }, /both to and by/],
    [{ duration: 1 }, /needs a property/],
    [{ to: { scale: 1 }, ease: 'wobble' }, /ease must be/],
    [{ to: { scale: 1 }, duration: 0, repeat: Infinity }, /endless/],
  ])('refuses %j', (options, message) => {
    expect(() => tween(setUp().box, options)).toThrow(message);
  });

  it('refuses an end that the node would, before it changes anything', () => {
    const { scene, material } = setUp();
    expect(() => tween(material, { from: { metallic: 1 }, to: { roughness: 2 } })).toThrow(/roughness must be/);
    expect(material.metallic).toBe(0);
    expect(() => tween(new PointLight(scene), { to: { range: 5 } })).toThrow(/each end.*Infinity/);
  });
});

describe('eases', () => {
  const sample = (ease, time) => {
    const { box, step } = setUp();
    tween(box, { to: { 'position.x': 1 }, ease });
    step(time);
    return box.position[0];
  };
  const bounceOut = (t) => {
    const [shift, floor] = t < 4 / 11 ? [0, 0] : t < 8 / 11 ? [6, 0.75] : t < 10 / 11 ? [9, 0.9375] : [10.5, 0.984375];
    return 7.5625 * (t - shift / 11) ** 2 + floor;
  };

  it.each([
    ['sine-in-out', (t) => (1 - Math.cos(Math.PI * t)) / 2],
    ['quad-out', (t) => t * (2 - t)],
    ['cubic-in-out', (t) => (t < 0.5 ? 4 * t ** 3 : 1 - 4 * (1 - t) ** 3)],
    ['quart-in', (t) => t ** 4],
    ['quint-in', (t) => t ** 5],
    ['expo-out', (t) => 1 - 2 ** (-10 * t)],
    ['circ-out', (t) => Math.sqrt(1 - (t - 1) ** 2)],
    ['back-in', (t) => 2.70158 * t ** 3 - 1.70158 * t ** 2],
    ['elastic-out', (t) => 1 + 2 ** (-10 * t) * Math.sin(((10 * t - 0.75) * 2 * Math.PI) / 3)],
    ['bounce-out', bounceOut],
  ])('%s follows its formula, and ends exactly', (ease, formula) => {
    for (const time of [0.1, 0.3, 0.5, 0.8, 0.95]) expect(sample(ease, time)).toBeCloseTo(formula(time), 9);
    expect([sample(ease, 0), sample(ease, 1)]).toEqual([0, 1]);
  });

  it('takes a function, and stops the tween if that gives no number', () => {
    expect(sample(Math.sqrt, 0.25)).toBe(0.5);
    expect(() => sample(() => NaN, 0.5)).toThrow(/ease's result/);
  });

  it('overshoots only where the property allows', () => {
    const { box, material, step } = setUp();
    tween(box, { to: { scale: 2 }, ease: 'back-out' });
    tween(material, { to: { roughness: 1 }, ease: 'back-out' });
    step(0.6);
    expect(box.scale[0]).toBeGreaterThan(2.09);
    expect(material.roughness).toBe(1);
  });
});

describe('time', () => {
  it('waits, repeats and mirrors', async () => {
    const { box, step } = setUp();
    const { finished } = tween(box, {
      to: { 'position.x': 8 },
      delay: 1,
      duration: 2,
      repeat: 3,
      mirror: true,
      ...linear,
    });
    const places = Array.from({ length: 11 }, () => {
      step(1);
      return box.position[0];
    });
    expect(places).toEqual([0, 4, 8, 4, 0, 4, 8, 4, 0, 0, 0]);
    expect(await finished).toBe(true);
  });

  it('ends on the step that completes it, though steps add up inexactly', () => {
    const { box, step } = setUp();
    const move = tween(box, { to: { 'position.x': 0.3 }, ...linear });
    for (let index = 0; index < 10; index++) step(0.1);
    expect([move.active, box.position[0]]).toEqual([false, 0.3]);
  });

  it('pauses, resumes and stops', async () => {
    const { box, step } = setUp();
    const move = tween(box, { to: { 'position.x': 4 }, ...linear }).pause();
    step(0.5);
    move.resume();
    step(0.25);
    move.stop();
    step(0.25);
    expect([box.position[0], await move.finished]).toEqual([1, false]);
  });

  it('passes in one scene only, and once for a node with several parents', () => {
    const [one, other] = [setUp(), setUp()];
    new Group(one.scene).add(one.box);
    for (const { box } of [one, other]) tween(box, { to: { 'position.x': 4 }, ...linear });
    one.step(0.25);
    expect([one.box.position[0], other.box.position[0]]).toEqual([1, 0]);
  });

  it("climbs another scene's chain of tweens only once", () => {
    const other = new Scene();
    for (let [last, depth] = [other, 0]; depth < 100; depth++) {
      last = new Group(last);
      tween(last, { to: { scale: 2 } });
    }
    const climbs = vi.spyOn(other, 'liveOwners');
    setUp().step(1);
    expect(climbs).toHaveBeenCalledTimes(1);
  });

  it('gives the same values whatever the size of the steps', () => {
    const plan = fc.record({
      by: fc.record({ 'position.x': fc.integer({ min: -9, max: 9 }) }),
      delay: fc.nat(20).map((tenths) => tenths / 10),
      duration: fc.nat(20).map((tenths) => tenths / 10),
      repeat: fc.nat(2),
      mirror: fc.boolean(),
    });
    fc.assert(
      fc.property(fc.array(plan, { maxLength: 4 }), fc.integer({ min: 2, max: 40 }), (plans, steps) => {
        const [whole, parts] = [1, steps].map((count) => {
          const { box, step } = setUp();
          for (const options of plans) tween(box, options);
          for (let index = 0; index < count; index++) step(2.55 / count);
          return box.position[0];
        });
        expect(parts).toBeCloseTo(whole, 6);
      }),
    );
  });
});

describe('taking over', () => {
  it('starts from where the older tween is, which keeps its other properties and parts', async () => {
    const { box, step } = setUp();
    const older = tween(box, { to: { position: [8, 8, 0], scale: 9 }, duration: 4, ...linear });
    tween(box, { to: { 'position.y': 0 }, delay: 1, ...linear });
    step(1.5);
    expect([box.position, box.scale[0]]).toEqual([[3, 1, 0], 4]);
    step(10);
    expect([box.position, await older.finished]).toEqual([[8, 0, 0], true]);
  });

  it('ends an older tween that has nothing left, even one still waiting', async () => {
    const { box, step } = setUp();
    const older = [
      tween(box, { by: { rotation: 90 }, repeat: Infinity }),
      tween(box, { to: { rotation: 5 }, delay: 3 }),
    ];
    tween(box, { to: { quaternion: [0, 0, 1, 0] } });
    step(10);
    expect(await Promise.all(older.map(({ finished }) => finished))).toEqual([false, false]);
    expect(box.quaternion).toEqual([0, 0, 1, 0]);
  });
});

describe('life', () => {
  it('ends with its node, and is not copied', async () => {
    const { scene, box, material, step } = setUp();
    const glow = tween(material, { to: { emissive: 'red' }, repeat: Infinity });
    const copy = box.copy(scene);
    box.destroy();
    expect(await glow.finished).toBe(false);
    step(0.5);
    expect(copy.material.emissive).toEqual([0, 0, 0]);
  });

  it('ends when the fog that it moves is taken away', async () => {
    const { scene, step } = setUp();
    scene.fog = { color: 'white', density: 1 };
    const { finished } = tween(scene, { to: { 'fog.density': 2 } });
    scene.fog = null;
    step(0.5);
    expect([scene.fog, await finished]).toEqual([null, false]);
  });

  it('does not keep a dropped scene alive', () => {
    const script = `import { Group, Scene, tween } from 'ninua';
      const start = () => {
        const group = new Group(new Scene());
        tween(group, { to: { scale: 2 }, repeat: Infinity });
        return new WeakRef(group);
      };
      const group = start();
      await new Promise(setImmediate);
      gc();
      console.log(group.deref() === undefined);`;
    expect(runScript(script, WITH_GC).stdout).toBe('true\n');
  });
});

describe('a from tween that interrupts another', () => {
  const interrupted = (first, second) => {
    const node = new Group(new Scene());
    tween(node, first);
    advanceTweens(node, 0.3);
    tween(node, second);
    advanceTweens(node, 5);
    return node;
  };

  it.each([
    [{ from: { scale: 0.5 } }, [1, 1, 1]],
    [{ from: { scale: 0.5 }, delay: 1 }, [1, 1, 1]],
    [{ to: { scale: 3 } }, [3, 3, 3]],
    [{ by: { 'scale.y': 1 } }, [1, 2, 1]],
    [{ to: { scale: 3 }, repeat: 1, mirror: true }, [1, 1, 1]],
    [{ to: { scale: 3 }, delay: 1 }, [1, 1, 1]],
  ])('ends where %j would have, if that was under way', (first, scale) => {
    expect(interrupted(first, { from: { scale: 0.8 } }).scale).toEqual(scale);
  });

  it('follows a turn from a quaternion into angles', () => {
    const { rotation } = interrupted({ to: { quaternion: [0, 0.5, 0, 0.75 ** 0.5] } }, { from: { rotation: 0 } });
    expect(rotation[1]).toBeCloseTo(60);
  });

  it('leaves the parts that it does not take where they are', () => {
    const node = new Group(new Scene());
    tween(node, { to: { position: 4 }, ease: 'linear' });
    advanceTweens(node, 0.5);
    tween(node, { from: { 'position.y': 9 } });
    expect(node.position).toEqual([2, 9, 2]);
  });
});

it('does work in proportion to the number of delayed tweens on a node', () => {
  const readsFor = (count) => {
    const node = new Group(new Scene());
    let reads = 0;
    // Every look at a tween, by the timeline or by another tween, reads one of its fields.
    const watch = (made) => {
      for (let [name, value] of Object.entries(made)) {
        const get = () => {
          reads++;
          return value;
        };
        Object.defineProperty(made, name, { get, set: (next) => (value = next) });
      }
    };
    for (let index = 0; index < count; index++) {
      watch(tween(node, { by: { 'position.x': 1 }, delay: index + 1, duration: 0.5 }));
      watch(tween(node, { by: { 'scale.x': 1 }, delay: count + index + 1, duration: 0.5 }));
    }
    for (let step = 0; step <= count; step++) advanceTweens(node, 2);
    expect([node.position[0], node.scale[0]]).toEqual([count, count + 1]);
    return reads;
  };
  expect(readsFor(400)).toBeLessThan(readsFor(100) * 5);
});
