find_package(ICU REQUIRED COMPONENTS uc i18n)

shakedown_module(unicode
    SOURCES pattern.cpp unicode.cpp
    PUBLIC shakedown::model
    PRIVATE ICU::i18n ICU::uc)
target_compile_definitions(shakedown_unicode PRIVATE U_SHOW_CPLUSPLUS_API=0)
