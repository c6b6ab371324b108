"""Runs the commands in the sh and console blocks of each page, in order, in the current folder."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
HOME, JDK = Path(os.environ["WEFT_HOME"]), Path(os.environ["JDK"])
JARS = sorted(Path("/usr/share/java").glob("junit-platform-console.jar"))
PLUGINS = Path("/usr/share/maven-repo/org/apache/maven/plugins")
MAVEN_JOBS = "compiler", "resources", "surefire"
GRADLE = ROOT / "build/tools/gradle/bin/gradle"
SKIPPED = 77

# What a command does when all is well, where that is not to exit with 0.
FAILING = {r"-Xrace examples/Counter": 66, r"-X(explore|schedule:3).*Bank": 67}

# Commands that would take hours, run these tests again or change the machine are only checked for sense.
REWRITES = {
    r"^make (test|fuzz|lint|bench|sanitize|jdks)\b": rf"make -C {shlex.quote(str(ROOT))} -n \1",
    r"^make install": f"make -C {shlex.quote(str(ROOT))} install",
    r"^apt-get install.*\$\((.*)\)": r"\1",
    r"^apt-get install --no-install-recommends": "! command -v apt-cache || apt-cache policy",
    r"^(scripts/review-jdk|bench/engines/fetch).sh": r"sh -n \g<0>",
    r"Sizes threads 10": "Sizes threads 1",
    r"-Dcontrols -Dmillis=1000": "-Dmillis=10",
    r"^mv REPOSITORY": "java -XX:FlightRecorderOptions:repository=kept -XX:StartFlightRecording -jar app.jar forever & "
    "until ls kept/*/latest/*.jfr; do sleep 0.1; done; kill -9 $!; wait $!; mv kept/* REPOSITORY; \\g<0>",
    # A server, and then its client.
    r"(.*-agentlib:jdwp.*)127.0.0.1:5005(.*)": r"\g<1>127.0.0.1:0\2 >debuggee 2>&1 & debuggee=$!",
    r"^jdb -attach 127.0.0.1:5005": "until port=$(grep -o '[0-9]*$' debuggee); do sleep 0.1; done; "
    "while kill -0 $debuggee 2>&-; do echo cont; sleep 0.3; done | jdb -attach 127.0.0.1:$port; wait $debuggee",
}

NEEDS = {
    r"\bmvn\b": shutil.which("mvn") and all((PLUGINS / f"maven-{job}-plugin").exists() for job in MAVEN_JOBS),
    r"\bgradle\b": GRADLE.exists() and JARS,
    "junit-platform": JARS,
    r"^perf\b": shutil.which("perf") and not subprocess.call("perf record -o - true >/dev/null 2>&1", shell=True),
}


def commands_of(page):
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text(), re.M | re.S):
        for line in block.splitlines():
            if line.startswith("$ ") if kind == "console" else line.strip():
                yield re.sub(r"\s+#.*", "", line.removeprefix("$ "))


def executable(path, text):
    Path(path).write_text(f"#!/bin/sh\n{text}\n")
    Path(path).chmod(0o755)


def make_jar(name, main, class_path=()):
    Path("manifest").write_text("Class-Path: " + "\n  ".join(map(str, class_path)) + "\n" if class_path else "")
    subprocess.check_call([JDK / "bin/jar", "-c", "-f", name, "-e", main, "-m", "manifest", f"{main}.class"])


def plugin_version(name):
    """Debian's, or nothing."""
    return next((folder.name for folder in (PLUGINS / name).glob("[0-9]*")), "")


def furnish():
    """Makes what the pages take for granted."""
    shutil.copytree(HERE / "project", ".", dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples", "examples")
    stall = Path("examples/Stall.java")
    stall.write_text(stall.read_text().replace("1_000_000_000", "1_000_000").replace("1_000)", "1)"))
    for name in "bench", "scripts":
        Path(name).symlink_to(ROOT / name)
    Path("build").mkdir()
    Path("build/weft").symlink_to(HOME)
    Path("build/jdk").symlink_to(JDK)
    Path("bin").mkdir()
    for name in "weft", "bin/weft":
        Path(name).symlink_to(HOME / "bin/java")
    Path("bin/gradle").symlink_to(GRADLE)
    pom = Path("pom.xml")
    pom.write_text(re.sub(r"@(.*)@", lambda name: plugin_version(name[1]), pom.read_text()))
    executable("start-script", "exec java -jar app.jar")

    javac = [JDK / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-sourcepath", ROOT / "tests/support"]
    subprocess.check_call([*javac, "-d", ".", "Program.java", "Console.java", "examples/Bank.java"])
    for test in "limits/Sizes", "memory/StoreLoad":
        directives = re.findall(r"^// javac: (.*)", (ROOT / f"tests/{test}.java").read_text(), re.M)
        subprocess.check_call(
            [*javac, *" ".join(directives).split(), "-d", f"build/tests/{test}", ROOT / f"tests/{test}.java"]
        )
    for name in "program.jar", "app.jar":
        make_jar(name, "Program")
    Path("jars").mkdir()
    shutil.copy("program.jar", "jars")
    if JARS:
        names = "junit-platform-*[a-z].jar", "junit-jupiter-*[a-z].jar", "opentest4j.jar", "picocli.jar"
        more = "apiguardian-api.jar", "univocity-parsers.jar", "open-test-reporting-*[a-z].jar"
        jars = [jar for name in names + more for jar in JARS[0].parent.glob(name) if "suite" not in jar.name]
        make_jar("junit-platform-console-standalone.jar", "Console", jars)
        subprocess.check_call([*javac, "-cp", ":".join(map(str, [".", *jars])), "-d", "classes", "BankTest.java"])
        shutil.copy("Bank.class", "classes")

    # What `make dist` packs, without its copy of the JDK.
    shutil.copytree(HOME, "weft-0", symlinks=True)
    subprocess.check_call(["tar", "-czf", "weft-0.tar.gz", "weft-0"])


def script_for(commands):
    """One script, so that what a command sets holds for the next."""
    lines = []
    for command in commands:
        if any(re.search(pattern, command) and not tool for pattern, tool in NEEDS.items()):
            print(f"not installed, so not run: {command}")
            continue
        status = next((status for pattern, status in FAILING.items() if re.search(pattern, command)), 0)
        run = "rm weft; " + command if command.startswith("mkdir weft ") else command
        run = re.sub(r"\bPID\b", "$program", run)
        for pattern, replacement in REWRITES.items():
            run = re.sub(pattern, replacement, run)
        status = 67 if "wait $debuggee" in run else 0 if "debuggee=" in run else status
        complaint = shlex.quote(f"expected status {status} of: {command}")
        lines.append(
            f"{{ {run}\n}} >output 2>&1; [ $? = {status} ] || {{ echo {complaint}; tail -20 output; exit 1; }}"
        )
    if any("$program" in line for line in lines):
        lines.insert(0, "java -jar program.jar forever >ready & program=$!; until [ -s ready ]; do sleep 0.1; done")
    return "\n".join(lines)


def passes(page):
    commands = list(commands_of(page))
    if not commands:
        return True
    folder = Path(page.stem).resolve()
    shutil.copytree("furnished", folder, symlinks=True)
    path = f"{folder}/bin:{HOME}/bin:{os.environ['PATH']}"
    environment = {**os.environ, "HOME": str(folder), "PATH": path, "GRADLE_USER_HOME": str(folder / "gradle")}
    with subprocess.Popen(
        ["sh", "-c", script_for(commands)], cwd=folder, env=environment, start_new_session=True
    ) as sh:
        status = sh.wait()
    with contextlib.suppress(ProcessLookupError):
        os.killpg(sh.pid, signal.SIGKILL)
    shutil.rmtree(folder)
    return status == 0


def main():
    if not (ROOT / "Makefile").exists():
        print("needs a whole checkout")
        return SKIPPED
    Path("furnished").mkdir()
    os.chdir("furnished")
    furnish()
    os.chdir("..")
    failed = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if not passes(page)]
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
