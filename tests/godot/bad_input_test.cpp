#include <filesystem>

#include "godot/godot_test.hpp"
#include "support/program.hpp"

namespace diorama::test {
namespace {

class GodotBadInput : public GodotTest {
 protected:
  std::string refusal() const {
    const Result<Conversion> result = convertGodot(source.root());
    return result ? "ok" : result.error().text();
  }
  const std::string kUser =
      "[node name='It' parent='.' instance=ExtResource('it.tscn')]\n[node name='Rest' type='Node3D' "
      "parent='.']\n";
};

TEST_F(GodotBadInput, AMissingFileCostsThatOneThing) {
  mainScene(link("it.tscn") + link("gone.gd", "Script") + link("gone.png", "Texture2D") +
                R"([sub_resource type='StandardMaterial3D' id='red']
albedo_color = Color(1, 0, 0, 1)
albedo_texture = ExtResource('gone.png')
[sub_resource type='BoxMesh' id='box']
material = SubResource('red'))",
            kUser +
                "[node name='Box' type='MeshInstance3D' parent='.']\nmesh = SubResource('box')\nscript = "
                "ExtResource('gone.gd')\nspeed = 4\n");
  import();
  EXPECT_THAT(warnings(), AllOf(HasSubstr("main.tscn:2: warning[missing-file]"),
                                HasSubstr("main.tscn:3: warning[missing-file]"),
                                HasSubstr("main.tscn:4: warning[missing-file]")));
  EXPECT_EQ(document()["nodes"], jsonOf(R"({'It': {}, 'Rest': {},
    'Box': {'mesh': {'kind': 'box'}, 'material': {'color': '#ff0000', 'roughness': 1}, 'components': {'gone': {'speed': 4}}}})"));
}

TEST_F(GodotBadInput, Godot3IsNamed) {
  write("main.tscn", "[gd_scene load_steps=1 format=2]\n[node name='Main' type='Spatial']\n");
  EXPECT_THAT(refusal(), AllOf(HasSubstr("main.tscn:1"), HasSubstr("Godot 3")));
  write("project.godot", "config_version=4\n");
  EXPECT_THAT(refusal(), AllOf(HasSubstr("project.godot"), HasSubstr("Godot 3")));
}

TEST_F(GodotBadInput, ASyntaxErrorHasItsLineAndItsCause) {
  mainScene("", "visible = false\ntransform = Transform3D(1, 0,");
  EXPECT_THAT(refusal(), AllOf(HasSubstr("main.tscn:5"), HasSubstr("truncated")));
  mainScene("", "<<<<<<< HEAD\nvisible = false\n");
  EXPECT_THAT(refusal(), AllOf(HasSubstr("main.tscn:4"), HasSubstr("git conflict")));
  mainScene("", "mesh = SubResource('nowhere')\n");
  EXPECT_THAT(refusal(), HasSubstr("no SubResource above has the id \"nowhere\""));
  mainScene("", "deep = " + std::string(100'000, '['));
  EXPECT_THAT(refusal(), HasSubstr("100 brackets deep"));
}

TEST_F(GodotBadInput, ABinarySceneThatIsCutShortAnywhereIsRefused) {
  for (const char* name : {"part_binary.scn", "part_compressed.scn"}) {
    const std::string whole = readText(std::string("tests/godot/project/") + name);
    const auto files = std::make_shared<MemoryFiles>();
    files->write("/p/project.godot", "");
    // The last bytes are a mark that Godot does not check either.
    for (std::size_t size = 4; size + 16 < whole.size(); size += 7) {
      files->write("/p/cut.scn", whole.substr(0, size));
      const Result<Conversion> result = convertGodot("/p/cut.scn", {.files = files});
      ASSERT_FALSE(result) << name << " at " << size;
      ASSERT_THAT(result.error().text(), HasSubstr("truncated")) << name << " at " << size;
    }
  }
}

TEST_F(GodotBadInput, ACycleIsCutAndPrintedWhole) {
  scene("it.tscn", link("main.tscn") +
                       "[node name='It' type='Node3D']\n[node name='Again' parent='.' "
                       "instance=ExtResource('main.tscn')]\n");
  mainScene(link("it.tscn"), kUser);
  import();
  EXPECT_THAT(
      warnings(),
      HasSubstr(
          "it.tscn:4: warning[prefab-cycle]: a scene contains itself: main.tscn → it.tscn → main.tscn"));
  EXPECT_EQ(world().stats().nodes, 4);
}

TEST_F(GodotBadInput, AGitLfsPointerIsNamed) {
  const std::string pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
  write("it.glb", pointer);
  mainScene(link("it.glb"), "[node name='It' parent='.' instance=ExtResource('it.glb')]\n");
  import();
  EXPECT_THAT(warnings(), AllOf(HasSubstr("it.glb"), HasSubstr("Git LFS pointer")));
  write("main.tscn", pointer);
  EXPECT_THAT(refusal(), HasSubstr("Git LFS pointer"));
}

TEST_F(GodotBadInput, NothingOutsideTheProjectIsRead) {
  const TempFolder outside;
  const std::string secret = outside.write(
      "secret.tscn", "[gd_scene format=3]\n[node name=\"Secret\" type=\"Node3D\" groups=[\"secret\"]]\n");
  std::filesystem::create_symlink(secret, source.path("link.tscn"));
  const std::string climbing = std::filesystem::path(secret).lexically_relative(source.root());
  for (const std::string& path : {"res://" + climbing, climbing, secret, "res://" + secret,
                                  std::string("res://link.tscn"), std::string("user://secret.tscn")}) {
    mainScene("[ext_resource type='PackedScene' path='" + path + "' id='it.tscn']", kUser);
    import(source.path("main.tscn"));
    EXPECT_THAT(warnings(), AllOf(HasSubstr("main.tscn:"), HasSubstr("outside-project"))) << path;
    EXPECT_THAT(world().withTag("secret"), IsEmpty()) << path;
  }
}

TEST_F(GodotBadInput, AChangeToANodeThatIsGoneIsReported) {
  scene("it.tscn", "[node name='It' type='Node3D']\n");
  mainScene(link("it.tscn"), kUser +
                                 "[node name='Old' parent='It']\nvisible = false\n[node name='New' "
                                 "type='Node3D' parent='It/Old']\n");
  import();
  EXPECT_THAT(warnings(), AllOf(HasSubstr("there is no node \"It/Old\""),
                                HasSubstr("the parent of \"It/Old/New\" is missing")));
  EXPECT_EQ(world().parent(at("New")), at("It"));
}

TEST_F(GodotBadInput, AFileAsWindowsSavesItGivesTheSameBytes) {
  const std::string text = "[gd_scene format=3]\n\n[node name='Sign' type='Label3D']\ntext = 'one\ntwo'\n";
  write("main.tscn", text);
  import();
  std::string windows = "\xEF\xBB\xBF";
  for (const char letter : text) windows += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  write("main.tscn", windows);
  import();
  EXPECT_THAT(report.written, IsEmpty());
  EXPECT_EQ(get("__root", "components.Text.text"), "one\ntwo");
}

TEST_F(GodotBadInput, TheCommandPrintsTheMainSceneFirstAndFailsOnlyWithoutOne) {
  mainScene(link("it.tscn"), kUser);
  const Outcome done = runDiorama({"import", source.root(), "-o", "out"}, {.folder = output.root()});
  EXPECT_EQ(done.status, 0) << done;
  EXPECT_THAT(done.out, testing::StartsWith("out/main.scene.json\n"));
  EXPECT_THAT(done.err, HasSubstr("it.tscn"));
  EXPECT_EQ(
      runDiorama({"import", source.root(), "-o", "out", "--json"}, {.folder = output.root()}).json()["scene"],
      "out/main.scene.json");

  const Outcome refused = runDiorama({"import", output.root(), "-o", "other"}, {.folder = output.root()});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("project.godot"));
  EXPECT_FALSE(std::filesystem::exists(output.path("other")));
}

}  // namespace
}  // namespace diorama::test
