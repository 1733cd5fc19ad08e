// Stands in for NVRTC. Compiling a program checks it with g++ and stores it in a folder named by its hash;
// its "cubin" and its "PTX" name that folder. Each kernel is built when it is first named.
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <list>
#include <regex>
#include <vector>

#include "host.h"

namespace sim {
namespace {

using std::string;

enum NvrtcStatus {
    OK = 0,
    INVALID_OPTION = 5,
    COMPILATION = 6,
    NAME_EXPRESSION_NOT_VALID = 10,
    INTERNAL = 11
};

const string MAGIC = "// cuda-sim image ", MANGLED = "_Z";
const string LIB = std::getenv("CUDA_SIM_LIB") ? std::getenv("CUDA_SIM_LIB") : ".";
const string CACHE = LIB + "/../kernels/";
const std::vector<int> ARCHITECTURES = {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};

const string COMPILER =
    "g++ -std=c++17 -x c++ -w -nostdinc -fno-exceptions -fno-rtti -fno-diagnostics-show-caret -I. "
    "-include \"$CUDA_SIM_LIB/device.h\" ";
// Like a GPU, fuse multiplies and adds where the host can. The sanitizers call into grid.cpp.
const string CODEGEN =
    string(__builtin_cpu_supports("fma") ? "-mfma " : "") +
    "-O1 -fexpensive-optimizations -fno-math-errno -fno-strict-aliasing -fno-threadsafe-statics -pipe "
    "-fwhole-program -fsanitize=thread,alignment,bounds,shift-exponent,signed-integer-overflow,"
    "integer-divide-by-zero -fno-sanitize-recover=all --param=tsan-instrument-func-entry-exit=0 "
    "-shared -fPIC -nostdlib -L\"$CUDA_SIM_LIB\" -Wl,--no-as-needed -lcuda-sim -l:libm.so.6 -lc ";

struct Program {
    std::map<string, string> files;
    string log, image;
    std::list<string> lowered_names;
};

/// Runs `command` in `folder`, and appends what it prints to `log`.
bool shell(const string& folder, const string& command, string& log) {
    const string quoted = std::regex_replace(folder, std::regex("'"), "'\\''");
    FILE* pipe = popen(("exec 2>&1; export LC_ALL=C; cd '" + quoted + "' && " + command).c_str(), "re");
    for (int c; pipe && (c = std::fgetc(pipe)) != EOF;) log += char(c);
    return pipe && pclose(pipe) == 0;
}

bool write_file(const string& path, const string& text) {
    FILE* file = std::fopen(path.c_str(), "we");
    return file && (std::fwrite(text.data(), 1, text.size(), file) == text.size()) & (std::fclose(file) == 0);
}

string read_file(const string& path) {
    string text;
    FILE* file = std::fopen(path.c_str(), "re");
    for (int c; file && (c = std::fgetc(file)) != EOF;) text += char(c);
    if (file) std::fclose(file);
    return text;
}

string hash(const string& text) { return std::to_string(std::hash<string>()(text)); }
bool exists(const string& path) { return access(path.c_str(), F_OK) == 0; }
/// A name that no other thread or process is using.
string unique() { return "new-" + std::to_string(gettid()); }

/// Turns each `extern __shared__ T name[];` into a pointer to the block's dynamic shared memory.
string rewrite(const string& source) {
    static const std::regex DYNAMIC(R"(extern\s+__shared__([^;\[]*\W)(\w+)\s*\[\s*\]([^;]*);)");
    return std::regex_replace(source, DYNAMIC, "static $1(*const $2)$3 = sim::DynamicShared();");
}

/// Turns an option into lines of source. Returns false for one that NVRTC would refuse.
bool apply_option(const string& option, string& prefix) {
    static const std::regex DEFINE(R"((?:-D|--define-macro=)\s*(\w+)(?:=(.*))?)"),
        ARCHITECTURE(R"((?:-arch|--gpu-architecture)=(?:sm|compute)_(\d+)a?)"),
        IGNORED(R"(--?(std=c\+\+\d\d|(fmad|ftz|prec-div|prec-sqrt)=(true|false)|lineinfo|generate-line-info|)"
                R"(restrict|extra-device-vectorization|default-device|device-as-default-execution-space|w|)"
                R"(disable-warnings|diag-suppress=.*|maxrregcount=\d+|minimal|no-source-include))");
    std::smatch match;
    if (std::regex_match(option, match, DEFINE)) {
        prefix += "#define " + match.str(1) + " " + (match[2].matched ? match.str(2) : "1") + "\n";
    } else if (std::regex_match(option, match, ARCHITECTURE)) {
        prefix += "#undef __CUDA_ARCH__\n#define __CUDA_ARCH__ " + match.str(1) + "0\n";
        return std::count(ARCHITECTURES.begin(), ARCHITECTURES.end(), std::stoi(match.str(1)));
    } else {
        return std::regex_match(option, IGNORED);
    }
    return true;
}

/// Gives each named kernel the `.entry` line that it would have in PTX.
int describe_entries(Program& program) {
    for (const string& name : program.lowered_names) {
        Kernel kernel;
        if (load_kernel(program.image, name, kernel, program.log)) return COMPILATION;
        string parameters;
        for (const size_t* size = kernel.parameter_sizes; *size; size++) {
            parameters += string(parameters.empty() ? "" : ",") + "\n\t.param .align 1 .b8 p[" +
                          std::to_string(*size) + "]";
        }
        program.image += ".visible .entry " + name + "(" + parameters + "\n)\n";
        dlclose(kernel.library);
    }
    return OK;
}

int compile(Program& program) {
    static const string TOOLS = COMPILER + CODEGEN + read_file(LIB + "/abi.h") + read_file(LIB + "/device.h");
    string all = TOOLS, log;
    for (const auto& [name, text] : program.files) all += name + '\0' + text + '\0';
    const string key = hash(all), draft = unique();
    if (!exists(CACHE + key)) {
        bool written = shell(CACHE, "mkdir -p " + draft, log);
        for (const auto& [name, text] : program.files) {
            written &= write_file(CACHE + draft + "/" + name, rewrite(text));
        }
        const bool valid = written && shell(CACHE + draft, COMPILER + "-fsyntax-only program.cu", log);
        if (!valid || std::rename((CACHE + draft).c_str(), (CACHE + key).c_str())) {
            shell(CACHE, "rm -rf " + draft, log);
        }
        program.log = std::regex_replace(log, std::regex(R"(:(\d+):\d+: (fatal )?)"), "($1): ");
        if (!valid) return written ? COMPILATION : INTERNAL;
    }
    program.image = MAGIC + key + "\n";
    return describe_entries(program);
}

int find_segments(dl_phdr_info* object, size_t, void* found) {
    Kernel& kernel = *(Kernel*)found;
    if (object->dlpi_addr != kernel.image.start) return 0;
    kernel.module = object->dlpi_tls_modid;
    for (const auto* segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum;
         segment++) {
        if (segment->p_type == PT_LOAD) kernel.image.bytes = segment->p_vaddr + segment->p_memsz;
        if (segment->p_type == PT_TLS) kernel.static_shared = segment->p_memsz;
    }
    return 1;
}

int give_size(const string& text, size_t* size) { return *size = text.size() + 1, OK; }
int give_text(const string& text, char* to) { return std::strcpy(to, text.c_str()), OK; }

}  // namespace

bool is_image(const char* image) { return std::strncmp(image, MAGIC.c_str(), MAGIC.size()) == 0; }

Status load_kernel(const string& image, const string& name, Kernel& kernel, string& log) {
    const string folder = CACHE + image.substr(MAGIC.size(), image.find('\n') - MAGIC.size()) + "/",
                 object = hash(name) + ".so";
    const bool mangled = name.rfind(MANGLED, 0) == 0;
    kernel.name = mangled ? name.substr(MANGLED.size()) : name;
    if (!exists(folder + object)) {
        // The second declaration refuses a function whose name CUDA would have mangled.
        const string draft = unique(), linkage = "extern \"C\" decltype(" + name + ") " + name + ";\n";
        write_file(folder + draft + ".cu", "#include \"program.cu\"\n" + (mangled ? "" : linkage) +
                                               "SIM_EXPORT(" + kernel.name + ")\n");
        const string build = COMPILER + draft + ".cu " + CODEGEN + "-o " + draft;
        if (!shell(folder, build + " && rm " + draft + ".cu && mv " + draft + " " + object, log))
            return NOT_FOUND;
    }
    link_map* map;
    kernel.library = dlopen((folder + object).c_str(), RTLD_NOW);
    if (!kernel.library || dlinfo(kernel.library, RTLD_DI_LINKMAP, &map)) {
        log += dlerror();
        return INVALID_IMAGE;
    }
    kernel.call = (void (*)(void**))dlsym(kernel.library, "sim_call");
    kernel.parameter_sizes = ((const size_t* (*)())dlsym(kernel.library, "sim_parameter_sizes"))();
    kernel.image.start = map->l_addr;
    dl_iterate_phdr(find_segments, &kernel);
    if (kernel.static_shared <= DEFAULT_SHARED) return SUCCESS;
    log += "ptxas error: Entry function '" + kernel.name + "' uses too much shared data\n";
    return INVALID_IMAGE;
}

extern "C" {

int nvrtcCreateProgram(Program** program, const char* source, const char* name, int headers,
                       const char** texts, const char** names) {
    *program = new Program;
    (*program)->files["program.cu"] =
        "#line 1 \"" + string(name ? name : "default_program") + "\"\n" + source;
    for (int i = 0; i < headers; i++) (*program)->files[names[i]] = texts[i];
    return OK;
}

int nvrtcCompileProgram(Program* program, int count, const char** options) {
    string prefix;
    for (int i = 0; i < count; i++) {
        if (apply_option(options[i], prefix)) continue;
        program->log = "nvrtc: error: unrecognized option " + string(options[i]) + " found\n";
        return INVALID_OPTION;
    }
    program->files["program.cu"].insert(0, prefix);
    return compile(*program);
}

int nvrtcAddNameExpression(Program* program, const char* expression) {
    return program->lowered_names.push_back(MANGLED + expression), OK;
}

int nvrtcGetLoweredName(Program* program, const char* expression, const char** lowered) {
    for (const string& name : program->lowered_names) {
        if (name == MANGLED + expression) return *lowered = name.c_str(), OK;
    }
    return NAME_EXPRESSION_NOT_VALID;
}

int nvrtcDestroyProgram(Program** program) { return delete *program, *program = nullptr, OK; }
int nvrtcGetProgramLogSize(Program* program, size_t* size) { return give_size(program->log, size); }
int nvrtcGetProgramLog(Program* program, char* log) { return give_text(program->log, log); }
int nvrtcGetPTXSize(Program* program, size_t* size) { return give_size(program->image, size); }
int nvrtcGetPTX(Program* program, char* ptx) { return give_text(program->image, ptx); }
int nvrtcGetCUBINSize(Program* program, size_t* size) { return give_size(program->image, size); }
int nvrtcGetCUBIN(Program* program, char* cubin) { return give_text(program->image, cubin); }
int nvrtcVersion(int* major, int* minor) { return *major = 13, *minor = 0, OK; }
int nvrtcGetNumSupportedArchs(int* count) { return *count = ARCHITECTURES.size(), OK; }
int nvrtcGetSupportedArchs(int* to) { return std::copy(ARCHITECTURES.begin(), ARCHITECTURES.end(), to), OK; }
const char* nvrtcGetErrorString(int status) { return status ? "NVRTC_ERROR" : "NVRTC_SUCCESS"; }
}

}  // namespace sim
