//! Least-squares superposition, and the principal axes of points.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, Vec3};

/// The mean of some points, which is the origin if there are none.
pub(super) fn centroid(points: impl IntoIterator<Item = Vec3>) -> DVec3 {
    let (sum, count) =
        points.into_iter().fold((DVec3::ZERO, 0.0), |(sum, count), point| (sum + point.as_dvec3(), count + 1.0));
    sum / f64::max(count, 1.0)
}

/// The rotation and shift that bring points closest to their counterparts (Horn, J. Opt. Soc. Am. A 4, 629, 1987).
pub fn superposition(mobile: &[Vec3], reference: &[Vec3]) -> DAffine3 {
    let [from, to] = [mobile, reference].map(|points| centroid(points.iter().copied()));
    let products = mobile.iter().zip(reference).map(|(a, b)| outer(a.as_dvec3() - from, b.as_dvec3() - to));
    best_motion(products.sum(), from, to)
}

/// The same for a turn about a unit vector and a shift across it, which leave each point's height along it as it is.
pub(super) fn planar_superposition(mobile: &[Vec3], reference: &[Vec3], normal: DVec3) -> DAffine3 {
    let [from, to] = [mobile, reference].map(|points| centroid(points.iter().copied()));
    let in_plane = |step: DVec3| step.reject_from_normalized(normal);
    let products = mobile.iter().zip(reference).map(|(a, b)| {
        let a = in_plane(a.as_dvec3() - from);
        let b = in_plane(b.as_dvec3() - to);
        DVec2::new(a.dot(b), a.cross(b).dot(normal))
    });
    let rotation = DQuat::from_axis_angle(normal, products.sum::<DVec2>().to_angle());
    DAffine3::from_rotation_translation(rotation, in_plane(to - rotation * from))
}

/// The sums that a weighted [`superposition`] needs, to which pairs of points are added one by one.
pub(super) struct WeightedFit {
    weight: f64,
    mobile: DVec3,
    reference: DVec3,
    products: DMat3,
}

impl WeightedFit {
    pub const EMPTY: Self = Self { weight: 0.0, mobile: DVec3::ZERO, reference: DVec3::ZERO, products: DMat3::ZERO };

    #[inline]
    pub fn add(&mut self, mobile: Vec3, reference: Vec3, weight: f32) {
        let weight = f64::from(weight);
        let weighted = mobile.as_dvec3() * weight;
        self.weight += weight;
        self.mobile += weighted;
        self.reference += reference.as_dvec3() * weight;
        self.products += outer(weighted, reference.as_dvec3());
    }

    /// The superposition, unless nothing has any weight.
    pub fn solve(&self) -> Option<DAffine3> {
        (self.weight > 0.0).then(|| {
            let to = self.reference / self.weight;
            best_motion(self.products - outer(self.mobile, to), self.mobile / self.weight, to)
        })
    }
}

/// The superposition of points with these centroids, from the sum of their outer products about them.
fn best_motion(products: DMat3, from: DVec3, to: DVec3) -> DAffine3 {
    let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = products.to_cols_array_2d();
    let [[w, x, y, z], ..] = eigenvectors([
        [xx + yy + zz, yz - zy, zx - xz, xy - yx],
        [yz - zy, xx - yy - zz, xy + yx, zx + xz],
        [zx - xz, xy + yx, yy - xx - zz, yz + zy],
        [xy - yx, zx + xz, yz + zy, zz - xx - yy],
    ]);
    let rotation = DQuat::from_xyzw(x, y, z, w).normalize();
    DAffine3::from_rotation_translation(rotation, to - rotation * from)
}

/// The root of the mean square distance between points and their counterparts, after their [`superposition`].
pub fn rmsd(mobile: &[Vec3], reference: &[Vec3]) -> f64 {
    let fit = superposition(mobile, reference);
    let squares =
        mobile.iter().zip(reference).map(|(a, b)| fit.transform_point3(a.as_dvec3()).distance_squared(b.as_dvec3()));
    (squares.sum::<f64>() / mobile.len().max(1) as f64).sqrt()
}

/// The centroid of some points, and a rotation whose columns are their longest, middle and shortest axis.
pub fn principal_axes(points: &[Vec3]) -> (DVec3, DMat3) {
    let centre = centroid(points.iter().copied());
    let covariance: DMat3 = points.iter().map(|point| point.as_dvec3() - centre).map(|step| outer(step, step)).sum();
    let [x, y, _] = eigenvectors(covariance.to_cols_array_2d()).map(DVec3::from);
    (centre, DMat3::from_cols(x, y, x.cross(y)))
}

/// Column `i` is `a[i]` times `b`.
fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a.x * b, a.y * b, a.z * b)
}

/// The unit eigenvectors of a symmetric matrix, that of the largest eigenvalue first, by Jacobi's rotations.
fn eigenvectors<const N: usize>(mut matrix: [[f64; N]; N]) -> [[f64; N]; N] {
    const SWEEPS: usize = 12;
    /// An element that is so much smaller than the diagonal changes no bit of the result.
    const NEGLIGIBLE: f64 = 1e-20;
    let mut vectors: [[f64; N]; N] = std::array::from_fn(|row| std::array::from_fn(|column| f64::from(row == column)));
    for (p, q) in (0..SWEEPS).flat_map(|_| (0..N).flat_map(|q| (0..q).map(move |p| (p, q)))) {
        if matrix[p][q].abs() <= NEGLIGIBLE * (matrix[p][p].abs() + matrix[q][q].abs()) {
            continue;
        }
        let double_cotangent = (matrix[q][q] - matrix[p][p]) / (2.0 * matrix[p][q]);
        let tan = double_cotangent.signum() / (double_cotangent.abs() + (1.0 + double_cotangent.powi(2)).sqrt());
        let cos = (1.0 + tan * tan).sqrt().recip();
        let sin = tan * cos;
        let rotate = |a: f64, b: f64| (cos * a - sin * b, sin * a + cos * b);
        matrix.iter_mut().for_each(|row| (row[p], row[q]) = rotate(row[p], row[q]));
        for rows in [&mut matrix, &mut vectors] {
            (0..N).for_each(|column| (rows[p][column], rows[q][column]) = rotate(rows[p][column], rows[q][column]));
        }
        matrix[p][q] = 0.0;
        matrix[q][p] = 0.0;
    }
    let mut order: [usize; N] = std::array::from_fn(|index| index);
    order.sort_by(|&a, &b| matrix[b][b].total_cmp(&matrix[a][a]));
    order.map(|index| vectors[index])
}
