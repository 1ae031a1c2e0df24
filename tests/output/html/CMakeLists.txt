shakedown_tests(html
    SOURCES axis_test.cpp bundle_test.cpp limits_test.cpp links_test.cpp markup_test.cpp
            page_test.cpp verdict_properties_test.cpp wording_test.cpp
    LINK shakedown::campaign shakedown::generated_fabric shakedown::output shakedown::write_fleet)
