//! What a new scan and a new plan cost, once a scene is loaded. Give it a scene file to scan that scene's robot instead.

use std::io::Write;
use std::time::Instant;

use tampr::{Body, Changes, DepthCamera, Planner, PointCloud, Pose, Scene, pose_xyzw};
use tampr_benches::sized;

const SIZE: [usize; 2] = [640, 480];
const FOCAL: f64 = 525.0;
/// The camera looks straight down from here.
const EYE: [f64; 3] = [0.4, 0.0, 1.5];

/// The least time of several runs, in milliseconds.
fn quickest<T>(mut run: impl FnMut() -> T) -> f64 {
    let time = |_| {
        let began = Instant::now();
        std::hint::black_box(run());
        1e3 * began.elapsed().as_secs_f64()
    };
    (0..sized(200, 1)).map(time).fold(f64::MAX, f64::min)
}

/// A depth image of the plane z = 0, with clutter on a `share` of its rows, and with balls about the robot's links in it.
fn image(scene: &Scene, share: f64) -> Vec<f32> {
    let robot = scene.robot();
    let links = robot.link_names.iter().filter_map(|link| robot.link_pose(link, &robot.start()).ok());
    let links = Vec::from_iter(links.map(|pose| pose.translation.vector));
    let depth = |pixel: usize| {
        let [x, y] = [pixel % SIZE[0], pixel / SIZE[0]].map(|it| it as f64);
        let slopes = [(x - 319.5) / FOCAL, (239.5 - y) / FOCAL];
        let aside = |at: &[f64], axis: usize| EYE[axis] + slopes[axis] * (EYE[2] - at[2]) - at[axis];
        let link = links.iter().filter_map(|at| {
            let rise = 0.05f64.powi(2) - aside(at.as_slice(), 0).powi(2) - aside(at.as_slice(), 1).powi(2);
            (rise > 0.0).then(|| at.z + rise.sqrt())
        });
        let clutter = if y < share * SIZE[1] as f64 { 0.05 + 0.02 * (x / 9.0).sin() * (y / 7.0).cos() } else { 0.0 };
        (EYE[2] - link.fold(clutter, f64::max)) as f32
    };
    (0..SIZE[0] * SIZE[1]).map(depth).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let own = concat!(env!("CARGO_MANIFEST_DIR"), "/../scenes/table.toml").to_owned();
    let scene = Scene::load(std::env::args().find(|it| it.ends_with(".toml")).unwrap_or(own))?;
    let (camera, eye) = (DepthCamera::new(FOCAL, FOCAL, 319.5, 239.5), pose_xyzw(EYE, [1.0, 0.0, 0.0, 0.0])?);
    let mut out = std::io::stdout();
    for share in [0.2, 1.0] {
        let depths = image(&scene, share);
        let cloud = || camera.cloud(&depths, SIZE[0], 0.005);
        let points = Vec::from_iter(cloud()?.points());
        let take_in = |cloud| scene.changed(&Changes::new().fixed(Body::cloud("scan", cloud).posed(eye)));
        take_in(cloud()?)?;
        let times = [
            quickest(|| PointCloud::new(points.iter().copied(), 0.005).and_then(take_in)),
            quickest(|| cloud().and_then(take_in)),
        ];
        let (count, clutter) = (points.len(), 100.0 * share);
        writeln!(
            out,
            "{count} points, {clutter}% clutter: {:.1} ms as points, {:.1} ms as depths",
            times[0], times[1]
        )?;
    }

    let plan = Planner::new().plan(&scene)?;
    let body = plan.steps.iter().rev().find_map(|step| step.attach.as_ref()).ok_or("the plan moves nothing")?;
    let changes = Changes::new().pose(body, Pose::translation(0.01, 0.0, 0.0) * scene.pose(body)?);
    let resume = || scene.at(&plan, 0.5)?.changed(&changes);
    let now = resume()?;
    let times = [quickest(resume), quickest(|| Planner::new().replan(&now)), quickest(|| Planner::new().plan(&now))];
    writeln!(
        out,
        "{:.2} ms to resume and change, {:.1} ms to replan, {:.1} ms to plan afresh",
        times[0], times[1], times[2]
    )?;
    Ok(())
}
