// diorama-import-model FILE: converts a model for `diorama import`, and sends the outcome to standard output.
#include <cstdio>
#include <diorama/import_model.hpp>

#include "import_model/transfer.hpp"

int main(int argc, char** argv) {
  if (argc != 2 || argv[1][0] == '-') {
    std::fputs("`diorama import` starts this program. Run `diorama import FILE -o DIR` instead.\n", stderr);
    return 2;
  }
  const std::string bytes = diorama::packConversion(diorama::convertModel(argv[1]));
  return std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() && std::fflush(stdout) == 0 ? 0
                                                                                                        : 1;
}
