package dev.squire.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.squire.e2e.support.Child;
import dev.squire.e2e.support.Ended;
import dev.squire.e2e.support.Lance;
import dev.squire.e2e.support.Place;
import dev.squire.e2e.support.Tools;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The archive, unpacked read-only under a path with spaces, and reached through links. */
@Tag("slow")
class ArchiveIT {
  private static final Path HOME = Tools.scratch("a user's home");

  @BeforeAll
  static void install() {
    bash(
        """
        mkdir 'my tools' bin elsewhere
        tar -xf "$(ls -t "$1"/squire-*.tar | head -n 1)" -C 'my tools'
        ln -s 'my tools'/squire-* current
        ln -s ../current/bin/squire bin/squire
        ln -s "$PWD/current/bin/squire" elsewhere/launcher
        ln -s ../elsewhere/launcher bin/kubectl-squire
        ln -s ../current/bin/kubectl-squire bin/ks
        chmod -R a-w 'my tools'
        touch installed
        """,
        Tools.ROOT.resolve("cli/target"));
  }

  @AfterAll
  static void uninstall() {
    // Root may write in spite of the modes.
    assertThat(
            bash("find 'my tools' -newer installed; chmod -R u+w 'my tools'; rm -r 'my tools'", "")
                .out())
        .isEmpty();
  }

  @Test
  void theNameThatItIsCalledByPicksTheCommand() {
    Place table = Lance.V13.create(Place.onDisk(), 5).append(5, 5).place();

    assertThat(bash("cd /; squire compact \"$1\" -o json", table).number("fragmentsRemoved"))
        .isEqualTo(2);
    assertThat(bash("cd bin; ./kubectl-squire adopt \"$1\"", table).out())
        .contains("file://" + table);
    assertThat(bash("ks --help", "").out()).startsWith("Usage: kubectl squire");
  }

  @Test
  void bashCompletesBothCommands() {
    String script =
        """
        set +e
        tab() {
          source <("$1" completion bash)
          COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$*
          $(complete -p "$1" | sed 's/.*-F \\([^ ]*\\).*/\\1/')
          echo "${COMPREPLY[*]}"
        }
        tab squire cleanup --keep-wi
        tab kubectl-squire run docs row
        """;

    assertThat(bash(script, "").out()).isEqualTo("--keep-within\nrow-expiry\n");
  }

  @Test
  void aWorkerLacksTheLibrariesThatReachKubernetes() {
    assertThat(bash("cd current/lib; ls *.jar", "").out())
        .doesNotContain("fabric8", "squire-crds", "squire-client");
    assertThat(bash("SQUIRE_JAVA_OPTS=-XshowSettings:properties squire --version", "").err())
        .contains("squire-core.jar")
        .doesNotContain("/lib/kubernetes/");
  }

  private static Ended bash(String script, Object argument) {
    ProcessBuilder bash =
        Tools.isolated(new ProcessBuilder("bash", "-ec", script, "bash", argument.toString()));
    bash.environment().merge("PATH", HOME + "/bin", (path, bin) -> bin + ":" + path);
    return Child.start(bash.directory(HOME.toFile())).await(Duration.ofMinutes(2)).succeeded();
  }
}
