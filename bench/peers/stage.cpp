// Opens any stage in OpenUSD, and works out where everything is. Usage: stage WORKLOAD FILE
#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usd/stage.h>
#include <pxr/usd/usdGeom/pointInstancer.h>
#include <pxr/usd/usdGeom/xformCache.h>

#include "city.hpp"

PXR_NAMESPACE_USING_DIRECTIVE

int main(int argc, char** argv) {
  city::require(argc == 3, "arguments");
  const city::Report report{"usd", argv[1]};

  // Plug-in start-up is not load time.
  UsdStage::CreateInMemory()->DefinePrim(SdfPath("/warm"), TfToken("Cube"));
  UsdStageRefPtr stage;
  std::vector<GfMatrix4d> world;
  report.time("load", 1, [&] {
    report.time("open", 1, [&] { stage = UsdStage::Open(argv[2]); });
    city::require(bool(stage), "open");
    const UsdTimeCode time = stage->GetStartTimeCode();
    UsdGeomXformCache matrices(time);
    for (const UsdPrim& prim : stage->Traverse(UsdTraverseInstanceProxies())) {
      if (prim.IsA<UsdGeomXformable>()) world.push_back(matrices.GetLocalToWorldTransform(prim));
      VtMatrix4dArray points;
      if (const UsdGeomPointInstancer instancer{prim})
        instancer.ComputeInstanceTransformsAtTime(&points, time, time);
      world.insert(world.end(), points.begin(), points.end());
    }
  });
  report.value("nodes", world.size(), "count");
  std::_Exit(0);  // skips the stage's slow teardown
}
