// What e-mail addresses, phone numbers, card numbers and names look like.
#pragma once

#include <string_view>

namespace tabgen {

bool IsEmailAddress(std::string_view cell);

// Has a phone number's count of digits, and no marks but those that one may have.
bool MayBePhoneNumber(std::string_view cell);
// Is also laid out as little else is.
bool IsPhoneNumber(std::string_view cell);

// Has a card number's count of digits, in groups or not.
bool MayBeCardNumber(std::string_view cell);
// Also begins as a card number does, and passes Luhn's check.
bool IsCardNumber(std::string_view cell);
// What must be added to the last digit of `text`, modulo ten, for it to pass Luhn's check.
int LuhnShortfall(std::string_view text);

// A few words, with no digits and no marks but those that a name may have.
bool MayBeName(std::string_view cell);
// Whether a widespread given name stands where a name has its own.
bool HasGivenName(std::string_view cell);
// Whether a word of a name is a title or a particle, such as `Dr` or `van`, and so names nobody.
bool IsNameParticle(std::string_view word);

// Whether the cell only says that there is no value, as `unknown` and `000-0000` do.
bool IsPlaceholder(std::string_view cell);

// Whether `word`, in any case, is among the lower-case words that spaces separate in `list`.
bool IsListed(std::string_view word, std::string_view list);

}  // namespace tabgen
