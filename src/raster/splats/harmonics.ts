/** The colour of splats from a direction: real spherical harmonics with the Condon-Shortley phase, as Kerbl et al. order them. */
import { type F32x4, gatherVec4, type I32, type I32x4, pointers, Vec3, variable, when } from '../../kernel/index.js';
import { HIGHEST_DEGREE, harmonicsUpTo } from '../../scene/geometry/splat-data.js';

const norm = (numerator: number, denominator: number): number => Math.sqrt(numerator / (denominator * Math.PI));

/** The basis functions of one degree, from order -degree up. */
function basisOf(degree: number, { x, y, z }: Vec3): F32x4[] {
  if (degree === 1) return [y.neg(), z, x.neg()].map((value) => value.mul(norm(3, 4)));
  const [xx, yy, zz] = [x.square(), y.square(), z.square()];
  if (degree === 2) {
    return [
      x.mul(y).mul(norm(15, 4)),
      y.mul(z).mul(-norm(15, 4)),
      zz.mul(3).sub(1).mul(norm(5, 16)),
      x.mul(z).mul(-norm(15, 4)),
      xx.sub(yy).mul(norm(15, 16)),
    ];
  }
  const tesseral = zz.mul(5).sub(1).mul(-norm(21, 32));
  return [
    xx.mul(3).sub(yy).mul(y).mul(-norm(35, 32)),
    x.mul(y).mul(z).mul(norm(105, 4)),
    y.mul(tesseral),
    zz.mul(5).sub(3).mul(z).mul(norm(7, 16)),
    x.mul(tesseral),
    xx.sub(yy).mul(z).mul(norm(105, 16)),
    xx.sub(yy.mul(3)).mul(x).mul(-norm(35, 32)),
  ];
}

/** `direction` is a unit vector from the eye, in the splats' own space. */
export function addHarmonics(base: Vec3, harmonics: I32, degree: I32, splats: I32x4, direction: Vec3): Vec3 {
  const color = variable(base);
  const places = pointers(splats.mul(degree.mul(degree.add(2)).mul(12)).add(harmonics));
  for (let band = 1; band <= HIGHEST_DEGREE; band++) {
    when(degree.ge(band), () => {
      const [basis, start] = [basisOf(band, direction), harmonicsUpTo(band - 1) * 12];
      const values = Array.from({ length: Math.ceil((basis.length * 3) / 4) }).flatMap(
        (_, vector) => gatherVec4(places.map((place) => place.plus(start + vector * 16))).parts,
      );
      color.update((sum) =>
        basis.reduce((total, weight, order) => total.add(Vec3.from(values.slice(order * 3)).mul(weight)), sum),
      );
    });
  }
  return color.get();
}
