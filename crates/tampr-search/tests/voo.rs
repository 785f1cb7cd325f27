//! VOO on functions with known optima.

use tampr_search::Sampler;

/// The median, over 100 runs of 500 draws in 10 dimensions, of the least value found by VOO and by uniform sampling.
fn medians(half_width: f64, function: fn([f64; 10]) -> f64) -> [f64; 2] {
    let value = |point: [f64; 10]| function(point.map(|share| (2.0 * share - 1.3) * half_width));
    let run = |seed, learns: bool| {
        let mut voo = Sampler::new(seed).voo([1.0; 10]);
        let values = (0..500).map(|_| {
            let point = voo.draw();
            if learns {
                voo.observe(point, -value(point));
            }
            value(point)
        });
        values.fold(f64::INFINITY, f64::min)
    };
    [true, false].map(|learns| {
        let mut least: Vec<f64> = (0..100).map(|seed| run(seed, learns)).collect();
        least.sort_by(f64::total_cmp);
        least[50]
    })
}

#[test]
fn voo_beats_uniform_sampling() {
    let [voo, uniform] = medians(600.0, |x| {
        let waves: f64 = x.iter().zip(1..).map(|(x, i)| (x / f64::from(i).sqrt()).cos()).product();
        1.0 + x.iter().map(|x| x * x / 4000.0).sum::<f64>() - waves
    });
    assert!(voo < 10.0 && uniform > 60.0, "Griewank: {voo} against {uniform}");
    let [voo, uniform] =
        medians(5.12, |x| x.iter().map(|x| 10.0 + x * x - 10.0 * (std::f64::consts::TAU * x).cos()).sum());
    assert!(voo < 60.0 && uniform > 80.0, "Rastrigin: {voo} against {uniform}");
}
