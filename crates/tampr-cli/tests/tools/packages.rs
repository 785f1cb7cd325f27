//! Where `package://` paths lead. This depends on the environment, so each case needs a process of its own.

use std::process::Command;

use crate::Folder;

/// Puts a package's mesh in `place`. The mesh has `size` as its only large coordinate, which tells the copies apart.
fn add_mesh(folder: &Folder, place: &str, manifest: Option<&str>, size: u32) {
    std::fs::create_dir_all(folder.path(place).join("meshes")).unwrap();
    folder.write(&format!("{place}/meshes/part.obj"), &format!("v 0 0 0\nv {size} 0 0\nv 0 1 0\nf 1 2 3\n"));
    if let Some(name) = manifest {
        folder.write(&format!("{place}/package.xml"), &format!("<package><name> {name} </name></package>"));
    }
}

/// What `tampr robot` says of a URDF in `src/arm` that names the mesh of each package. Each mesh is too large, so the
/// message gives the size of the first one that is found.
fn complaint(folder: &Folder, packages: &[&str], variable: Option<(&str, &str)>) -> String {
    let mesh = |name| {
        format!(r#"<collision><geometry><mesh filename="package://{name}/meshes/part.obj"/></geometry></collision>"#)
    };
    let shapes: String = packages.iter().map(mesh).collect();
    folder.write("src/arm/robot.urdf", &format!(r#"<robot><link name="a">{shapes}</link></robot>"#));
    let mut command = Command::new(env!("CARGO_BIN_EXE_tampr"));
    command.env_remove("AMENT_PREFIX_PATH").env_remove("ROS_PACKAGE_PATH");
    command.envs(
        variable
            .map(|(name, place)| (name, std::env::join_paths(["absent", place].map(|it| folder.path(it))).unwrap())),
    );
    String::from_utf8(command.arg("robot").arg(folder.path("src/arm/robot.urdf")).output().unwrap().stderr).unwrap()
}

#[test]
fn a_package_is_found_by_its_name_and_never_mistaken_for_another() {
    let folder = Folder::new();
    add_mesh(&folder, "src/arm", Some("arm_description"), 100);
    add_mesh(&folder, "src/vendor/checkout", Some("wrist"), 200);
    add_mesh(&folder, "install/share/hand", None, 300);
    add_mesh(&folder, "other/deep/down", Some("hand"), 400);
    for (package, variable, expected) in [
        ("arm_description", None, "is 100 m"),
        ("wrist", None, "is 200 m"),
        ("hand", Some(("AMENT_PREFIX_PATH", "install")), "is 300 m"),
        ("hand", Some(("ROS_PACKAGE_PATH", "other")), "is 400 m"),
        ("hand", None, "there is no package `hand`"),
    ] {
        let said = complaint(&folder, &[package], variable);
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn a_renamed_copy_with_no_manifest_is_the_one_package_that_is_missing() {
    let folder = Folder::new();
    add_mesh(&folder, "src/arm", None, 100);
    assert!(complaint(&folder, &["arm_description"], None).contains("is 100 m"));
    assert!(complaint(&folder, &["hand", "arm_description"], None).contains("there is no package `hand`"));
    assert!(complaint(&folder, &["hand", "arm"], None).contains("there is no package `hand`"));
}
