//! Compiles the plan for Cargo's target.

use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use crate::isolation::Names;
use crate::sources::Sources;
use crate::units::{self, Group};
use crate::{Result, WAY_OUT, cargo_variable, plan};

const RENAMING_HEADER: &str = "tenon_own_names.h";

/// Gives the folder of libtenon.a.
pub fn library() -> Result<PathBuf> {
    let out = PathBuf::from(cargo_variable("OUT_DIR")?);
    let scratch = out.join("scratch");
    if scratch.exists() {
        fs::remove_dir_all(&scratch)?;
    }
    fs::create_dir_all(&scratch)?;
    // A compiler that is probed may leave a file, as Zig's does.
    env::set_current_dir(&out)?;
    keep_results_exact()?;
    let mut common = base_build(&scratch)?;
    require_cxx20(&common, &scratch)?;

    let arch = cargo_variable("CARGO_CFG_TARGET_ARCH")?;
    let (cpu, defines) = (plan::DEFINES.iter())
        .find(|(cpu, _)| *cpu == arch || *cpu == "other")
        .ok_or("the plan has no entry for other CPUs")?;
    let groups: Vec<&Group> = plan::GROUPS.iter().filter(|g| g.cpus.contains(cpu)).collect();
    let sources = Sources::find(&scratch)?;
    let units = groups.iter().flat_map(|group| group.units);
    let names = Names::scan(&sources, units.flat_map(|(_, paths)| paths.iter().copied()))?;
    fs::write(scratch.join(RENAMING_HEADER), names.renaming_header())?;

    common
        .includes([&scratch, &sources.own, &sources.third_party, &sources.locate("tenon_abseil")])
        .includes(plan::INCLUDES.iter().map(|folder| sources.locate(folder)))
        .include(sources.locate("third_party/apple"))
        .flags(defines.iter().map(|define| format!("-D{define}")))
        .flags(["-include", RENAMING_HEADER]);
    let mut builds = (groups.iter().enumerate())
        .map(|(index, group)| group_build(&common, group, &scratch, index))
        .collect::<Result<Vec<_>>>()?;
    let stubs = scratch.join("unreachable_kernels.c");
    fs::write(&stubs, names.unreachable_kernels())?;
    builds.push(common.clone().file(stubs).to_owned());

    sources.copy_licences(&out.join("licences"))?;
    let folder = out.join("lib");
    let objects = compile_all(&builds)?;
    fs::create_dir_all(&folder)?;
    common.out_dir(&folder).cargo_metadata(false).objects(objects).try_compile("tenon")?;
    // Hundreds of megabytes if it holds sources. Failing to free them harms nothing.
    let _ = fs::remove_dir_all(scratch);
    Ok(folder)
}

/// The user's flags come after a build's own, and the flags for this very target come last of all.
fn keep_results_exact() -> Result<()> {
    const EXACT: &str = "-fno-fast-math -fno-math-errno";
    let target = cargo_variable("TARGET")?;
    for (kind, ours) in [("CFLAGS", "-std=gnu11"), ("CXXFLAGS", "-std=c++20 -ffp-contract=off")] {
        let name = format!("{kind}_{target}");
        let users = env::var(&name).unwrap_or_default();
        // SAFETY: no other thread has started.
        unsafe { env::set_var(name, format!("{users} {EXACT} {ours}")) };
    }
    Ok(())
}

/// The same in every profile: unoptimised kernels would be of no use, even to a debug build.
fn base_build(scratch: &Path) -> Result<cc::Build> {
    let mut build = cc::Build::new();
    build.out_dir(scratch).opt_level(2).debug(false).warnings(false).cpp_link_stdlib(None);
    build.flags(["-w", "-DNDEBUG", "-fvisibility=hidden"]);
    let compiler = build.clone().cpp(true).try_get_compiler()?;
    if compiler.is_like_msvc() {
        let advice = "Set CC and CXX to clang and clang++, or use a windows-gnu target";
        return Err(format!("Tenon needs GCC's or Clang's own driver. {advice}, {WAY_OUT}").into());
    }
    let os = cargo_variable("CARGO_CFG_TARGET_OS")?;
    if cargo_variable("CARGO_CFG_TARGET_ARCH")? == "x86_64" {
        // Whatever -march says, every instruction set is built, and chosen at run time.
        build.define("HWY_BASELINE_TARGETS", "(HWY_SSE2|HWY_BASELINE_SCALAR)");
        if os == "windows" && compiler.is_like_gnu() {
            // GCC does not align that system's stack for AVX, and yet spills as if it did.
            build.flags(["-Wa,-muse-unaligned-vector-move", "-Wa,-mbig-obj"]);
        }
    }
    if cargo_variable("CARGO_CFG_TARGET_VENDOR")? == "apple" {
        // Printing floats needs macOS 13.3, while Rust's default target is older.
        build.define("_LIBCPP_DISABLE_AVAILABILITY", None);
    }
    Ok(build)
}

/// Otherwise this would show only after the sources were fetched, among many other errors.
fn require_cxx20(common: &cc::Build, scratch: &Path) -> Result<()> {
    let probe = scratch.join("probe.cc");
    fs::write(&probe, "#include <span>\nenum class E { kA };\nusing enum E;\nstd::span<E> all;\n")?;
    let mut build = common.clone();
    let compiler = build.cpp(true).file(probe).try_get_compiler()?;
    build.try_compile_intermediates().map_err(|error| {
        let name = compiler.path().display();
        format!("`{name}` cannot compile C++20 ({error}).\nName one that can in CXX, {WAY_OUT}")
    })?;
    Ok(())
}

fn group_build(
    common: &cc::Build,
    group: &Group,
    scratch: &Path,
    index: usize,
) -> Result<cc::Build> {
    let mut build = common.clone();
    build.cpp(group.is_cxx).flags(group.flags);
    if build.try_get_compiler()?.is_like_gnu() {
        build.flags(group.gcc_flags);
    }
    for (number, (kind, paths)) in group.units.iter().enumerate() {
        let name = format!("unit_{index}_{number}.{}", if group.is_cxx { "cc" } else { "c" });
        fs::write(scratch.join(&name), units::text(&name, *kind, paths))?;
        build.file(scratch.join(name));
    }
    Ok(build)
}

/// The builds share Cargo's jobs among them.
fn compile_all(builds: &[cc::Build]) -> Result<Vec<PathBuf>> {
    thread::scope(|scope| {
        let start = |build| scope.spawn(move || cc::Build::try_compile_intermediates(build));
        let mut objects = Vec::new();
        for running in builds.iter().map(start).collect::<Vec<_>>() {
            objects.extend(running.join().map_err(|_| "a compiler's thread panicked")??);
        }
        Ok(objects)
    })
}
