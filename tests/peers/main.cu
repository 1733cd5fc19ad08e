// Answers the benchmark's requests with the jobs that it is linked with.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>

#include "peer.cuh"

namespace {

std::map<std::string, Job>& jobs() {
    static std::map<std::string, Job> all;
    return all;
}

/// Microseconds for each of `calls` calls in a row.
double time_calls(const std::function<void()>& run, int calls) {
    static cudaEvent_t start, end;
    if (!start) {
        CHECK(cudaEventCreate(&start));
        CHECK(cudaEventCreate(&end));
    }
    CHECK(cudaEventRecord(start));
    for (int i = 0; i < calls; i++) run();
    CHECK(cudaEventRecord(end));
    CHECK(cudaEventSynchronize(end));
    CHECK(cudaGetLastError());
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, start, end));
    return 1e3 * milliseconds / calls;
}

}  // namespace

bool add_job(const char* name, Job job) { return jobs().emplace(name, job).second; }

Words Request::input(const std::string& file) const {
    std::ifstream in(folder + "/" + file, std::ios::binary | std::ios::ate);
    if (!in) throw std::runtime_error("no input " + file);
    Words words(in.tellg() / 4);
    in.seekg(0).read((char*)words.data(), words.size() * 4);
    return words;
}

void Request::measure(const std::string& method, const std::function<void()>& run,
                      const std::function<Words()>& output) const {
    time_calls(run, 1);
    const double once = time_calls(run, 1);
    std::vector<double> samples(once < 20'000 ? 9 : once < 200'000 ? 3 : 1);
    for (double& sample : samples) sample = time_calls(run, once < 2'000 ? 8 : 1);
    std::sort(samples.begin(), samples.end());

    static int outputs = 0;
    const std::string file = "output-" + std::to_string(outputs++);
    const Words words = output();
    std::ofstream(folder + "/" + file, std::ios::binary).write((const char*)words.data(), words.size() * 4);
    std::cout << "time\t" << method << '\t' << samples[samples.size() / 2] << '\t' << file << std::endl;
}

int main() try {
    CHECK(cudaFree(nullptr));
    std::cout << "done" << std::endl;
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream fields(line);
        std::string job, name;
        Request request;
        std::getline(std::getline(fields, job, '\t'), request.folder, '\t');
        for (double number; fields >> name >> number;) request.numbers[name] = number;
        jobs().at(job)(request);
        std::cout << "done" << std::endl;
    }
} catch (const std::exception& error) {
    // The context may be beyond repair, so the benchmark starts a new process.
    std::cerr << error.what() << std::endl;
    return 1;
}
