// The characters and syllables that codes, words and names are made up from. None comes from any
// input.
#pragma once

#include <string_view>

namespace tabgen {

inline constexpr std::u32string_view kDigits = U"0123456789";
inline constexpr std::u32string_view kUppers = U"ABCDEFGHIJKLMNOPQRSTUVWXYZ";
inline constexpr std::u32string_view kLowers = U"abcdefghijklmnopqrstuvwxyz";

// A word has a consonant and a vowel in turn.
inline constexpr std::u32string_view kConsonants = U"bcdfghklmnprstvw";
inline constexpr std::u32string_view kVowels = U"aeiou";

// A name is a head, any number of middles and a tail. Each has one run of vowels. All but the tail
// end in it, and all but the head begin with a consonant, so a name can be cut in only one way.
inline constexpr std::string_view kNameHeads =
    "a e i o ba be bo bra bre bri bro ca ce cha che cla cle co cra da de di do dra dre fa fe fi "
    "fla flo fre ga ge gi gla go gra gre ha he hi ho ja je jo ju ka ke ki ko kri la le li lo lu ma "
    "me mi mo mu na ne no pa pe pre qui ra re ri ro ru sa se sha she si so sta ste su ta te tha "
    "the ti to tra tre va ve vi wa we wi za ze";
inline constexpr std::string_view kNameMiddles =
    "ba be da de di do la le li lo ma me mi mo na ne ni no ra re ri ro sa se ta te to va ve vi";
inline constexpr std::string_view kNameTails =
    "bel bert bin dan den dler don dra dric la lan land lda lden len ley lia lin lis lla lman lson "
    "lton lvin ly man mar mel mir mon mond mson na nard ncy nda ndel nder ndon ndra nel ner nett "
    "nia nley nna nner nsen nson nton ra ran rd ren rell rett rford ria rick rin ris rla rlen "
    "rley rlin rlow rman rna rner ron rren rsen rson rta rton rvin ry sha ssa sten ster ston than "
    "ther tta va van ven ver via vin vis wen well wick win wood";

}  // namespace tabgen
