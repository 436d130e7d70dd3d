// Sorts words under a span, and then reads its own trace.
//
// usage: words DIRECTORY WORD...
#include "words_reader.h"
#include "words_trace.h"

#include <algorithm>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

namespace
{

void sort_words(std::vector<std::string> words)
{
    // sort_end is written when the scope is left, by an exception too.
    WORDS_SPAN(sort, static_cast<uint32_t>(words.size()));
    std::sort(words.begin(), words.end());
    for (uint32_t rank = 0; rank < words.size(); rank++)
        WORDS_TRACE(word, rank, words[rank].c_str());
}

bool show_trace(const char *directory, tsdlc_error &error)
{
    const std::unique_ptr<words_reader, decltype(&words_reader_close)> reader(
        words_reader_open(directory, &error), words_reader_close);
    words_event event;
    int64_t begin_ns = 0;
    int status = -1;
    while (reader && (status = words_reader_next(reader.get(), &event, &error)) > 0) {
        if (event.kind == WORDS_EVENT_sort_begin)
            begin_ns = event.time_ns;
        else if (event.kind == WORDS_EVENT_word)
            std::cout << event.as.word.rank << ' ' << event.as.word.text << '\n';
        else if (event.kind == WORDS_EVENT_sort_end)
            std::cout << "sorted in " << event.time_ns - begin_ns << " ns\n";
    }
    return status == 0;
}

} // namespace

int main(int argc, char **argv)
{
    if (argc < 2) {
        std::cerr << "usage: words DIRECTORY WORD...\n";
        return 2;
    }
    tsdlc_options options{};
    options.output = argv[1];
    if (!tsdlc_start(&options))
        return 1;
    sort_words({argv + 2, argv + argc});
    if (!tsdlc_stop())
        return 1;

    tsdlc_error error;
    if (!show_trace(argv[1], error)) {
        std::cerr << error.message << '\n';
        return 1;
    }
    return 0;
}
