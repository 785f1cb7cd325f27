use tampr_belief::{Executive, Simulation};
use tampr_scene::Scene;

use crate::HIDDEN;

#[test]
fn a_mistake_in_the_table_is_named_with_its_line() {
    for (right, wrong, cause) in [
        ("miss_rate = 0.1", "miss_rate = 10", "`miss_rate` must be a chance"),
        ("miss_rate = 0.1", "miss_rat = 0.1", "did you mean `miss_rate`?"),
        ("move_rate = 0.05", "move_rate = nan", "`move_rate` must be a chance"),
        ("move_rate = 0.05", "particles = 1000000", "`particles` must be from 1 to 2000"),
        ("position_noise = 0.002", "position_noise = 2", "`position_noise` must be from 0 to 0.1 metres"),
        ("move_distance = 0.05", "move_distance = -1", "positive"),
        ("can = { behind", "cam = { behind", "there is no movable body `cam`; did you mean `can`?"),
        ("behind-tea = 0.35", "behind-tee = 0.35", "did you mean `behind-tea`?"),
        ("behind-tea = 0.35", "tea = 0.35", "there is no region or stackable body `tea`"),
        ("behind-tea = 0.35", "behind-tea = 0", "the odds of `behind-tea` must be a positive number"),
        ("{ behind-oats = 0.4, behind-rice = 0.25, behind-tea = 0.35 }", "{ }", "at least one place"),
        ("field_of_view = [1.4, 1.1]", "field_of_view = [90, 60]", "between 0 and π radians"),
        ("field_of_view = [1.4, 1.1]", "field_of_view = [1, 1, 1]", "expected 2 numbers, but found 3"),
        ("field_of_view = [1.4, 1.1]", "range = [2, 1]", "`range` must be [least, greatest]"),
        ("field_of_view = [1.4, 1.1]", "link = 'hnad'", "did you mean `hand`?"),
    ] {
        let error = Scene::parse(&HIDDEN.replace(right, wrong), ".").unwrap_err();
        assert!(error.message().contains(cause), "{error}");
        assert_eq!(
            error.line(),
            HIDDEN.lines().position(|line| line.contains(right)).map(|index| index + 1),
            "{error}"
        );
    }
}

#[test]
fn a_place_with_no_room_is_refused() {
    let scene = Scene::parse(&HIDDEN.replace("size = [0.12, 0.1]", "size = [0.12, 0.04]"), ".").unwrap();
    for error in [Executive::new(&scene).err(), Simulation::new(&scene, 0).err()] {
        assert!(error.unwrap().message().contains("no room for it there"));
    }
}
