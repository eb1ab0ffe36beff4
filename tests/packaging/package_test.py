# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Gets floatomic in each way that users do. CMake passes the build's settings as variables."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CMAKE, KOKKOS_DIR, GPU = (os.environ[name] for name in ("CMAKE", "KOKKOS_DIR", "GPU"))
KOKKOS = [f"-DKokkos_DIR={KOKKOS_DIR}", f"-DLANGUAGE={os.environ['KOKKOS_LANGUAGE']}"]
NO_MPI = "-DMPI_CXX_COMPILER=/bin/false"
QUICK_START = "first sum -31000, lowest peak -3.5"
needs_kokkos = unittest.skipUnless(KOKKOS_DIR, "this build has no Kokkos")
needs_nvcc = unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on the PATH")


def attempt(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def run(*command):
    result = attempt(*command)
    assert result.returncode == 0, result.stdout


class Packaging(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(suffix=" with a space" if not GPU else "")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def install_and_move(self):
        run(CMAKE, "--install", os.environ["BUILD"], "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved")

    def build(self, project, *options):
        build = self.folder / "build"
        run(CMAKE, "-S", HERE / project, "-B", build, f"-DEXAMPLES={ROOT / 'examples'}", *options)
        run(CMAKE, "--build", build)
        return build / "app"

    def assert_prints(self, program, text, on_gpu=bool(GPU)):
        if on_gpu and not shutil.which("nvidia-smi") and not Path("/dev/kfd").exists():
            self.skipTest("built, but there is no GPU to run it")
        self.assertIn(text, attempt(program).stdout)

    def assert_refused(self, cause, *options):
        result = attempt(CMAKE, "-S", ROOT, "-B", self.folder / "build", *options)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn(cause, " ".join(result.stdout.split()))

    @needs_kokkos
    def test_installed_and_moved(self):
        prefix = self.install_and_move()
        self.assertTrue((prefix / "bin/floatomic-info").exists())
        self.assert_prints(self.build("with_kokkos", f"-DCMAKE_PREFIX_PATH={prefix}", *KOKKOS),
                           QUICK_START)

    def pack(self, generator, pattern):
        config = Path(os.environ["BUILD"], "CPackConfig.cmake")
        run(Path(CMAKE).with_name("cpack"), "--config", config, "-G", generator, "-B", self.folder)
        [package] = self.folder.glob(pattern)
        return package

    @needs_kokkos
    def test_column_stats_builds_on_the_tarball(self):
        shutil.unpack_archive(self.pack("TGZ", "floatomic-*.tar.gz"), self.folder / "unpacked")
        [prefix] = (self.folder / "unpacked").iterdir()
        project = shutil.copytree(HERE, self.folder / "projects") / "column_stats"
        examples = shutil.copytree(ROOT / "examples", self.folder / "examples")
        program = self.build(project, f"-DEXAMPLES={examples}", f"-DCMAKE_PREFIX_PATH={prefix}",
                             *KOKKOS)
        self.assert_prints(program, "50000 x 50000, 3249936 entries")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps") and shutil.which("file"),
                         "this needs Debian's dpkg-dev and file")
    def test_debian_package(self):
        package = self.pack("DEB", "libfloatomic-dev_*.deb")
        self.assertIn("libc6", attempt("dpkg-deb", "--field", package, "Depends").stdout)
        run("dpkg-deb", "--extract", package, self.folder / "root")
        source = ROOT / "examples/max_by_magnitude.cpp"
        program = self.build("core_only", f"-DCMAKE_PREFIX_PATH={self.folder / 'root/usr'}",
                             "-DLANGUAGE=CXX", f"-DPROGRAM={source}")
        self.assert_prints(program, "pivot -3000", on_gpu=False)

    @needs_kokkos
    def test_add_subdirectory(self):
        self.assert_prints(self.build("embedded", f"-DSOURCE={ROOT}", *KOKKOS), QUICK_START)

    @needs_kokkos
    def test_fetch_content(self):
        repository = self.folder / "repository"
        for part in "backends", "cmake", "include", "src":
            shutil.copytree(ROOT / part, repository / part)
        for part in "CMakeLists.txt", "LICENSE":
            shutil.copy(ROOT / part, repository)
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for step in "init", "checkout -b main", "add .", "commit --no-gpg-sign -m floatomic":
            run(*git, *step.split())
        self.assert_prints(self.build("embedded", f"-DREPOSITORY=file://{repository}", *KOKKOS),
                           QUICK_START)

    def build_on_core(self, language, program):
        return self.build("core_only", f"-DCMAKE_PREFIX_PATH={self.install_and_move()}",
                          f"-DLANGUAGE={language}", f"-DPROGRAM={program}")

    def test_core_needs_no_kokkos(self):
        program = self.build_on_core("CXX", ROOT / "examples/max_by_magnitude.cpp")
        self.assert_prints(program, "pivot -3000", on_gpu=False)

    @needs_nvcc
    def test_cuda_through_the_core_target(self):
        self.assert_prints(self.build_on_core("CUDA", HERE / "plain.cu"), "sum 512 130816", True)

    @needs_nvcc
    def test_cuda_with_only_an_include_folder(self):
        program = self.folder / "plain"
        run("nvcc", "-I", self.install_and_move() / "include", HERE / "plain.cu", "-o", program)
        self.assert_prints(program, "sum 512 130816", True)

    def configure_old_project(self, *options):
        """Finds floatomic with the option that the README gives."""
        option = re.search(r"project with\s+`(-D\w+=)PREFIX`", (ROOT / "README.md").read_text())
        result = attempt(CMAKE, "-S", HERE / "old_policies", "-B", self.folder / "build",
                         f"{option[1]}{self.install_and_move()}", *options)
        return result.returncode, " ".join(result.stdout.split())

    def test_an_old_project_follows_the_readme(self):
        status, output = self.configure_old_project("-DCOMPONENTS=core")
        self.assertEqual(status, 0, output)

    def test_an_old_project_gets_the_kokkos_in_kokkos_root(self):
        _, output = self.configure_old_project(f"-DKokkos_ROOT={HERE / 'fake_openacc_kokkos'}")
        self.assertIn("not support Kokkos' OPENACC", output)

    def test_an_optional_kokkos_part_may_be_missing(self):
        status, output = self.configure_old_project(
            "-DCOMPONENTS=COMPONENTS;core;OPTIONAL_COMPONENTS;floatomic",
            "-DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON")
        self.assertEqual(status, 0, output)

    def test_a_missing_mpi_is_named(self):
        _, output = self.configure_old_project("-DCOMPONENTS=core;mpi", NO_MPI)
        self.assertIn("The component mpi needs an MPI", output)

    def test_the_examples_leave_out_a_missing_mpi(self):
        build = self.folder / "build"
        run(CMAKE, "-S", ROOT, "-B", build, "-DFLOATOMIC_ENABLE_EXAMPLES=ON",
            "-DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON", NO_MPI)
        targets = attempt(CMAKE, "--build", build, "--target", "help").stdout
        self.assertIn("max_by_magnitude", targets)
        self.assertNotIn("mpi_sum", targets)

    def test_unknown_back_end_is_refused(self):
        self.assert_refused("use one of AUTO", "-DFLOATOMIC_BACKEND=METAL")

    @needs_kokkos
    def test_back_end_must_fit_kokkos(self):
        other = "HIP" if GPU == "CUDA" else "CUDA"
        self.assert_refused(f"needs a Kokkos built with {other}", f"-DFLOATOMIC_BACKEND={other}",
                            *KOKKOS)

    def test_a_wrong_kokkos_root_is_named(self):
        result = attempt(CMAKE, "-S", ROOT, "-B", self.folder / "build", "-DKokkos_ROOT=/nowhere")
        self.assertIn("Kokkos_ROOT is /nowhere, but", " ".join(result.stdout.split()))

    def test_unsupported_device_is_refused(self):
        self.assert_refused("not support Kokkos' OPENACC",
                            f"-DKokkos_DIR={HERE / 'fake_openacc_kokkos'}")


if __name__ == "__main__":
    unittest.main(verbosity=2)
