#include <png.h>

#include <csetjmp>
#include <cstring>

#include "assets/image/image_codecs.hpp"
#include "core/platform/pages.hpp"

namespace diorama {
namespace {

/// libpng reports errors by longjmp, so the functions that call setjmp own nothing with a destructor.
class PngReader {
 public:
  explicit PngReader(std::string_view bytes)
      : rest_(bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, onError,
                                    [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  bool readHeader() {
    if (info_ == nullptr) return false;
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_set_read_fn(png_, this, onRead);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
#ifdef PNG_IGNORE_ADLER32
    // Each chunk's CRC already covers these bytes. Some builds of libpng lack the option.
    png_set_option(png_, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
#endif
    png_read_info(png_, info_);
    return true;
  }

  bool readPixels(std::uint8_t* rgba) {
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_set_expand(png_);
    png_set_scale_16(png_);
    png_set_gray_to_rgb(png_);
    png_set_add_alpha(png_, 0xff, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t row = 0; row < height(); ++row) png_read_row(png_, rgba + row * width() * 4, nullptr);
    }
    return true;
  }

  std::size_t width() const { return png_get_image_width(png_, info_); }
  std::size_t height() const { return png_get_image_height(png_, info_); }
  std::size_t bitsPerPixel() const {
    return std::size_t{png_get_bit_depth(png_, info_)} * png_get_channels(png_, info_);
  }
  const std::string& cause() const { return cause_; }

 private:
  static void onError(png_structp png, png_const_charp message) {
    static_cast<PngReader*>(png_get_error_ptr(png))->cause_ = message;
    png_longjmp(png, 1);
  }

  static void onRead(png_structp png, png_bytep out, std::size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (count > rest.size()) png_error(png, "it is cut short");
    std::memcpy(out, rest.data(), count);
    rest.remove_prefix(count);
  }

  std::string_view rest_;
  std::string cause_ = "there is no memory for it";
  png_structp png_;
  png_infop info_;
};

}  // namespace

Result<Image> decodePng(std::string_view bytes, std::size_t memoryBudget) {
  PngReader reader(bytes);
  if (!reader.readHeader()) return brokenImage(reader.cause());
  constexpr std::size_t kBestDeflateRatio = 1032;
  const std::size_t mostPixels = bytes.size() * kBestDeflateRatio * 8 / reader.bitsPerPixel();
  if (auto allowed = checkImageSize(reader.width(), reader.height(), mostPixels, memoryBudget); !allowed)
    return fail(allowed.error());
  Image image{static_cast<int>(reader.width()), static_cast<int>(reader.height())};
  const std::size_t size = reader.width() * reader.height() * 4;
  image.rgba.reserve(size);
  prefault(image.rgba.data(), size);
  image.rgba.resize(size);
  if (!reader.readPixels(image.rgba.data())) return brokenImage(reader.cause());
  return image;
}

Result<std::string> encodePng(const Image& image) {
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.width = static_cast<png_uint_32>(image.width);
  header.height = static_cast<png_uint_32>(image.height);
  header.format = PNG_FORMAT_RGBA;
  if (image.rgba.empty() || image.rgba.size() != std::size_t{4} * header.width * header.height) {
    return fail("bad-asset", "the image has no 8-bit pixels to write as a PNG");
  }
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, image.rgba.data(), 0, nullptr) == 0) {
    return fail("bad-asset", std::string("the image cannot be written as a PNG: ") + header.message);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace diorama
