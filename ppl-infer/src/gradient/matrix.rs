//! The little dense algebra that fitting a metric takes. The crates for it take minutes to build.

use multiversion::multiversion;

use super::vector::{add_scaled, dot, padded};

/// Padded rows.
pub(super) type Matrix = Vec<Vec<f64>>;

pub(super) fn identity(size: usize) -> Matrix {
    let row = |own| padded((0..size).map(|column| f64::from(column == own)).collect());
    (0..size).map(row).collect()
}

/// `left` · `right`ᵀ.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub(super) fn dots(left: &[Vec<f64>], right: &[Vec<f64>]) -> Matrix {
    let mut product = vec![padded(vec![0.0; right.len()]); left.len()];
    for (entries, row) in product.iter_mut().zip(left) {
        for (entry, other) in entries.iter_mut().zip(right) {
            *entry = dot(row, other);
        }
    }
    product
}

/// `left` · `right`.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub(super) fn times(left: &[Vec<f64>], right: &[Vec<f64>]) -> Matrix {
    let mut product = vec![vec![0.0; right.first().map_or(0, Vec::len)]; left.len()];
    for (sum, factors) in product.iter_mut().zip(left) {
        for (&factor, row) in factors.iter().zip(right) {
            add_scaled(sum, factor, row);
        }
    }
    product
}

/// Makes the rows orthonormal, and drops those that add no direction.
pub(super) fn orthonormalise(rows: Matrix) -> Matrix {
    let mut basis = Matrix::new();
    for mut row in rows {
        let before = dot(&row, &row).sqrt();
        // Twice, since once leaves the rounding errors of a row that is nearly spanned.
        for unit in basis.iter().chain(&basis) {
            let overlap = dot(&row, unit);
            add_scaled(&mut row, -overlap, unit);
        }
        let length = dot(&row, &row).sqrt();
        if length > 1e-9 * before {
            row.iter_mut().for_each(|entry| *entry /= length);
            basis.push(row);
        }
    }
    basis
}

/// The eigenvalues of a symmetric matrix, and its eigenvectors as rows, by Jacobi's rotations.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub(super) fn eigen(mut matrix: Matrix) -> (Vec<f64>, Matrix) {
    const MOST_SWEEPS: usize = 30;
    const TOLERANCE: f64 = 1e-7;
    let size = matrix.len();
    let mut vectors = identity(size);
    for _ in 0..MOST_SWEEPS {
        let mut is_diagonal = true;
        for (p, q) in (1..size).flat_map(|q| (0..q).map(move |p| (p, q))) {
            let (first, second, between) = (matrix[p][p], matrix[q][q], matrix[p][q]);
            if between.is_nan() || between * between <= TOLERANCE.powi(2) * (first * second).abs() {
                continue;
            }
            is_diagonal = false;
            let cot = (second - first) / (2.0 * between);
            let tan = 1.0 / (cot + (1.0 + cot * cot).sqrt().copysign(cot));
            let cos = 1.0 / (1.0 + tan * tan).sqrt();
            for rows in [&mut matrix, &mut vectors] {
                let (upper, lower) = rows.split_at_mut(q);
                for (x, y) in upper[p].iter_mut().zip(&mut lower[0]) {
                    (*x, *y) = (cos * (*x - tan * *y), cos * (*y + tan * *x));
                }
            }
            [matrix[p][p], matrix[p][q]] = [first - tan * between, 0.0];
            [matrix[q][p], matrix[q][q]] = [0.0, second + tan * between];
            #[expect(clippy::needless_range_loop, reason = "it reads two rows and writes a third")]
            for row in 0..size {
                (matrix[row][p], matrix[row][q]) = (matrix[p][row], matrix[q][row]);
            }
        }
        if is_diagonal {
            break;
        }
    }
    ((0..size).map(|index| matrix[index][index]).collect(), vectors)
}

/// Multiplies each row by its factor.
pub(super) fn scale_rows(mut rows: Matrix, factors: impl IntoIterator<Item = f64>) -> Matrix {
    for (row, factor) in rows.iter_mut().zip(factors) {
        row.iter_mut().for_each(|entry| *entry *= factor);
    }
    rows
}

/// The first `columns` columns, as rows.
pub(super) fn transpose(rows: &[Vec<f64>], columns: usize) -> Matrix {
    (0..columns).map(|column| padded(rows.iter().map(|row| row[column]).collect())).collect()
}
